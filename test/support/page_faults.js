// Lists what breaks WCAG 2.2 AA on the page as it stands: contrast, target size, names and reflow.
() => {
  const faults = [];
  const isShown = (element) => element.checkVisibility() && !element.closest("[inert]");
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (rgb) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, at) => {
    const level = rgb[at] / 255;
    return sum + weight * (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4);
  }, 0);
  const backdrop = (element) => {
    const colour = channels(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? backdrop(element.parentElement) : colour;
  };
  const contrast = (colour, element) => {
    const [dark, light] = [channels(colour), backdrop(element)].map(luminance).sort((a, b) => a - b);
    return (light + 0.05) / (dark + 0.05);
  };
  const note = (fault, element) => faults.push(`${fault}: ${element.outerHTML.slice(0, 90)}`);

  for (const element of [...document.body.querySelectorAll("*")].filter(isShown)) {
    const style = getComputedStyle(element);
    const hasText = [...element.childNodes].some((node) => node.data?.trim());
    if (hasText && contrast(style.color, element) < 4.5) note("contrast", element);
    if (!element.matches("button, input")) continue;
    if (element.matches("input:not([type=checkbox])")) {
      if (contrast(style.borderColor, element) < 3) note("border", element);
      if (contrast(getComputedStyle(element, "::placeholder").color, element) < 4.5) note("hint", element);
    }
    const { width, height } = element.getBoundingClientRect();
    if (Math.min(width, height) < 23.99) note("size", element);
    const name = element.ariaLabel ?? element.labels[0]?.innerText ?? element.innerText;
    if (!name.trim()) note("name", element);
  }
  const names = [...document.querySelectorAll("button")].filter(isShown).map((it) => it.ariaLabel ?? it.innerText);
  if (new Set(names).size < names.length) faults.push(`two buttons have one name: ${names}`);
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) faults.push("too wide");

  const stop = document.getElementById("stop");
  const { left, top, right, bottom } = stop.getBoundingClientRect();
  const corners = [left + 4, right - 4].flatMap((x) => [top + 4, bottom - 4].map((y) => [x, y]));
  const isOnScreen = left >= 0 && top >= 0 && right <= visualViewport.width;
  if (!isOnScreen || corners.some((at) => document.elementFromPoint(...at) !== stop)) note("hidden", stop);
  return faults;
}
