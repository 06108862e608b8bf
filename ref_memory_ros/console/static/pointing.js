// Clicks and drawn boxes on the bare picture, which add a missed thing or say where to place one.
import { act } from "./api.js";
import { byId, cover, once, setText } from "./dom.js";
import { choose } from "./picture.js";
import { openSheet } from "./sheet.js";

const LEAST_DRAG_PX = 8;
const KEY_STEP = 0.02;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const surface = byId("surface");
let situation = null;
let isDrawing = false;
let start = null;
let drawnBox = null;
let mark = [0.5, 0.5];

const clamp = (share) => Math.max(0, Math.min(share, 1));

function sharesAt({ clientX, clientY }) {
  const { left, top, width, height } = surface.getBoundingClientRect();
  return [clamp((clientX - left) / width), clamp((clientY - top) / height)];
}

/** While drawing, the picture takes a finger's drag in place of scrolling, even over the boxes. */
function setDrawing(isOn) {
  isDrawing = isOn;
  byId("add").setAttribute("aria-pressed", isOn);
  byId("view").classList.toggle("drawing", isOn);
}

async function add(where) {
  const { question, grounding_id } = situation;
  setDrawing(false);
  const added = await act("add", { where });
  if (added && question === "which") choose(added.object_id, grounding_id);
  else if (added) openSheet(added.object_id);
}

function point(where) {
  if (isDrawing || !situation.takes_place) add(where);
  else act("place", { where, grounding_id: situation.grounding_id });
}

function endDrag() {
  start = null;
  byId("band").hidden = true;
}

function moveMark([across, down]) {
  mark = [clamp(mark[0] + KEY_STEP * across), clamp(mark[1] + KEY_STEP * down)];
  Object.assign(byId("mark").style, { left: `${100 * mark[0]}%`, top: `${100 * mark[1]}%` });
}

function hint() {
  if (isDrawing) return "Drag a box around the missed thing, or click it.";
  if (situation.takes_place) return "Click the place where it should go.";
  if (situation.question === "which") return "Click the one you mean, even if it has no box.";
  if (situation.grounding_id) return "Is it the wrong thing? Click the right one.";
  return "Click a box to edit it, or a missed thing to add it.";
}

export function showPointing(news, isPictureFresh) {
  situation = news.situation;
  const isUsable = isPictureFresh && Boolean(situation.epoch);
  surface.disabled = byId("add").disabled = !isUsable;
  setText(byId("hint"), isUsable ? hint() : "");
}

surface.addEventListener("pointerdown", (event) => {
  drawnBox = null;
  if (event.button || surface.disabled) return;
  start = { x: event.clientX, y: event.clientY, shares: sharesAt(event) };
  surface.setPointerCapture(event.pointerId);
});
surface.addEventListener("pointermove", (event) => {
  if (!start) return;
  const [[x1, y1], [x2, y2]] = [start.shares, sharesAt(event)];
  const isDrag = Math.hypot(event.clientX - start.x, event.clientY - start.y) >= LEAST_DRAG_PX;
  drawnBox = isDrag ? [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)] : null;
  if (drawnBox) cover(byId("band"), drawnBox);
  byId("band").hidden = !drawnBox;
});
surface.addEventListener("pointerup", () => {
  if (start && drawnBox) add(drawnBox);
  endDrag();
});
surface.addEventListener("pointercancel", endDrag);
surface.addEventListener("click", once((event) => {
  if (!event.detail) point(mark); // A key has pressed it.
  else if (!drawnBox) point(sharesAt(event));
}));
surface.addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS)) return;
  event.preventDefault();
  moveMark(ARROWS[event.key]);
});
byId("add").addEventListener("click", () => setDrawing(!isDrawing));
moveMark([0, 0]);
