// People's words reach the page only as text nodes, never as markup.
export const byId = (id) => document.getElementById(id);

/** Make an element. A property whose name has a hyphen, or is `role`, becomes an attribute. */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  element.append(...children.filter(Boolean));
  return element;
}

/** Leaves the same text alone, or a screen reader would read it out again. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** A click handler that skips a double click's second half, which could land on something new. */
export const once = (act) => (event) => {
  if (event.detail <= 1) act(event);
};

/** A button that shows `label`. `name` is what a screen reader calls it, and `redraw` knows it by. */
export const button = (label, name, act) =>
  make("button", { type: "button", "aria-label": name, onclick: once(act) }, label);

const drawn = new WeakMap();

/** Fill `parent` from `build` unless `content` is as before, since redrawing swallows clicks. */
export function redraw(parent, content, build) {
  const key = JSON.stringify(content);
  if (drawn.get(parent) === key) return;
  drawn.set(parent, key);
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren(...build().filter(Boolean));
  if (!focused) return;
  const nameOf = (element) => element.getAttribute("aria-label") ?? element.textContent;
  const same = [...parent.querySelectorAll("button, input")].find((it) => nameOf(it) === nameOf(focused));
  if (!same) parent.tabIndex = -1;
  (same ?? parent).focus({ preventScroll: true });
}

/** Place an element by a box in shares of its parent. */
export function cover(element, [left, top, right, bottom]) {
  const sides = { left, top, width: right - left, height: bottom - top };
  for (const [side, share] of Object.entries(sides)) element.style[side] = `${100 * share}%`;
  return element;
}
