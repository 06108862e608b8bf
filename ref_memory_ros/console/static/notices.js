// The bars at the top and the foot of the page. Each goes when its cause does.
import { byId, make, redraw, setText } from "./dom.js";

const ERROR_MS = 15000;
/** An error that a new turn has caused comes just before the news of that turn. */
const LEAST_ERROR_MS = 1000;
let errorTimer = null;
let errorMs = 0;
let trouble = "";
let turn = "";

export function showError(text) {
  setText(byId("error"), text);
  errorMs = Date.now();
  clearTimeout(errorTimer);
  errorTimer = setTimeout(clearError, ERROR_MS);
}

export const clearError = () => setText(byId("error"), "");

/** Show the red bar or, with no text, hide it. */
export function showAlarm(text) {
  byId("alarm-bar").hidden = !text;
  setText(byId("alarm"), text);
}

export function showNotices({ warnings, situation, old_picture_s }) {
  // Ages change each second. The lines are read out only when more than that has changed.
  const lines = old_picture_s === null ? warnings : ["No new pictures arrive.", ...warnings];
  const now = lines.join("\n").replace(/\d+/g, "");
  byId("warnings").setAttribute("aria-live", now === trouble ? "off" : "polite");
  redraw(byId("warnings"), lines, () => lines.map((line) => make("p", {}, line)));
  const nextTurn = JSON.stringify([situation.epoch, situation.grounding_id, situation.edit_id]);
  const hasRecovered = now.length < trouble.length;
  const isNewTurn = situation.epoch && nextTurn !== turn && Date.now() - errorMs > LEAST_ERROR_MS;
  if (hasRecovered || isNewTurn) clearError();
  [trouble, turn] = [now, nextTurn];
}

byId("dismiss").addEventListener("click", () => {
  showAlarm("");
  byId("stop").focus();
});
new ResizeObserver(() => {
  document.documentElement.style.setProperty("--dock-height", `${byId("dock").offsetHeight}px`);
}).observe(byId("dock"));
