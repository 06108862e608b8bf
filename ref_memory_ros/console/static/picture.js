// The camera's picture, with a box and a label for each thing in view.
import { act } from "./api.js";
import { byId, cover, make, once, setText } from "./dom.js";
import { placeLabels } from "./labels.js";
import { openSheet } from "./sheet.js";
import { duration, titleOf } from "./words.js";

const LOAD_TIMEOUT_MS = 3000;
const marks = new Map();
let groundingId = 0;
let frame = { number: 0, askedMs: 0 };
let layout = "";

/** Tell the robot that the command `grounding_id` meant this object. */
export const choose = (object_id, grounding_id) => act("correct", { object_id, grounding_id });

function markOf(id) {
  if (!marks.has(id)) {
    const onclick = once(() => (groundingId ? choose(id, groundingId) : openSheet(id)));
    const mark = { box: make("button", { onclick }), label: make("span", { onclick }) };
    byId("boxes").append(mark.box);
    byId("labels").append(mark.label);
    marks.set(id, mark);
  }
  return marks.get(id);
}

function drawMark({ id, box: [left, top, right, bottom], uncertain }, situation, size) {
  const { box, label } = markOf(id);
  const role = { [situation.destination_id]: "destination", [situation.object_id]: "target" }[id];
  const title = titleOf(situation, id);
  const [width, height] = [right - left, bottom - top];
  box.className = ["box", role, uncertain && "uncertain"].filter(Boolean).join(" ");
  label.className = `label ${role ?? ""}`;
  const state = { target: ", chosen", destination: ", the place for it" }[role] ?? "";
  box.setAttribute("aria-label", `${title}, object ${id}${state}${uncertain ? ", uncertain" : ""}`);
  // It is placed by its centre, so that a tiny box grows evenly to a size that can be hit.
  cover(box, [left + width / 2, top + height / 2, right + width / 2, bottom + height / 2]);
  box.style.zIndex = Math.round(10000 * (1 - width * height)); // A small one stays clickable.
  const sign = { target: "✓ ", destination: "→ " }[role] ?? "";
  return {
    label,
    isChosen: Boolean(role),
    rank: 2 * !role + !situation.titles.some((each) => each.object_id === id && each.is_name),
    short: `${sign}${id}`,
    long: `${sign}#${id} ${title}${uncertain ? "?" : ""}`,
    box: {
      x: Math.round(left * size.width), y: Math.round(top * size.height),
      width: Math.ceil(width * size.width) || 1, height: Math.ceil(height * size.height) || 1,
    },
  };
}

function showBoxes(objects, situation) {
  for (const [id, { box, label }] of marks) {
    if (!objects.some((object) => object.id === id)) {
      box.remove();
      label.remove();
      marks.delete(id);
    }
  }
  const size = { width: byId("view").clientWidth, height: byId("view").clientHeight };
  const items = objects.map((object) => drawMark(object, situation, size));
  const now = JSON.stringify([items, size]);
  if (now !== layout) placeLabels(items.sort((a, b) => a.rank - b.rank), size);
  layout = now;
}

export function showPicture({ frames, objects, situation, old_picture_s }) {
  const picture = byId("picture");
  const isLoading = !picture.complete && Date.now() - frame.askedMs < LOAD_TIMEOUT_MS;
  if (frames && frames !== frame.number && !isLoading) {
    frame = { number: frames, askedMs: Date.now() };
    picture.src = `api/picture?frame=${frames}`;
  }
  groundingId = situation.grounding_id;
  const isOld = old_picture_s !== null;
  const isFresh = Boolean(frames) && !isOld && !picture.hidden;
  byId("view").classList.toggle("old", !isFresh);
  byId("no-picture").hidden = isFresh;
  const age = isOld && `This picture is ${duration(old_picture_s)} old`;
  setText(byId("no-picture"), age || "Waiting for the camera");
  showBoxes(isFresh ? objects : [], situation);
  return isFresh;
}

byId("picture").addEventListener("load", ({ target }) => { target.hidden = false; });
byId("picture").addEventListener("error", ({ target }) => {
  target.hidden = true;
  frame.number = 0;
});
