// The pieces that show one object of the memory.
import { cover, make, once } from "./dom.js";

/** A canvas needs no request of its own, which could take a connection from Stop. */
export function thumbnail({ jpeg }, name) {
  const canvas = make("canvas", name ? { role: "img", "aria-label": name } : { "aria-hidden": true });
  const bytes = Uint8Array.from(atob(jpeg), (letter) => letter.charCodeAt(0));
  createImageBitmap(new Blob([bytes])).then((bitmap) => {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
  }, () => {}); // A damaged picture stays blank.
  return canvas;
}

/** A line on where a thing was last seen, beside a small plan of the picture with its box. */
export function sighting(thing, text) {
  const map = make("span", { className: "map", "aria-hidden": true }, cover(make("span", {}), thing.box));
  return make("p", { className: "seen" }, map, make("small", {}, text));
}

/** A thing's picture, title and place, as a button. */
export const choice = (thing, act) => make(
  "button",
  { type: "button", className: "choice", onclick: once(act) },
  thumbnail(thing.thumbnails[0]),
  make("span", {}, thing.title),
  make("small", {}, `object ${thing.id}`),
  thing.in_view && make("small", {}, thing.where),
);

/** All that is drawn of a thing, for `redraw`. The time and place of one in view change too often. */
export const looksOf = ({ id, title, description, expressions, thumbnails, where, box }) => [
  id, title, description, expressions, where, box.map((share) => share.toFixed(1)),
  thumbnails.map(({ view_id, jpeg }) => [view_id, jpeg.length]),
];
