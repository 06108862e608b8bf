// Stop, typed commands and the arm's buttons. None of them waits for another request.
import { Refusal, post, signed } from "./api.js";
import { byId, once } from "./dom.js";
import { clearError, showAlarm } from "./notices.js";

const ALARM_AFTER_MS = 900;
const SAY_TIMEOUT_MS = 5000;
const STOP_AGAIN_MS = 500;
const NO_STOP = "The stop did not arrive. Use the robot's emergency stop.";
const NOT_SENT = "Your words did not arrive. To stop the arm, use the robot's emergency stop.";
const SPEAKER_KEY = "ref_memory_ros.speaker";
/** Counts stops and utterances. Only the newest may raise the alarm, or be sent again. */
let newest = 0;
let isAlarmAboutWords = false;
let troubles = 0;
let isStopUnsent = false;

function alarm(text, isAboutWords) {
  isAlarmAboutWords = isAboutWords;
  showAlarm(text);
}

/** Whoever stops the arm knows within a second if that failed. It is sent until it gets through. */
async function stop(number = ++newest) {
  try {
    await post("stop", signed({}), ALARM_AFTER_MS);
    isStopUnsent = false;
    showAlarm("");
  } catch (error) {
    if (number !== newest) return;
    isStopUnsent = !(error instanceof Refusal);
    alarm(isStopUnsent ? NO_STOP : error.message, false);
    if (isStopUnsent) setTimeout(() => number === newest && stop(number), STOP_AGAIN_MS);
  }
}

/** Send words, and tell whether they arrived. They may be a stop too, so a delay raises the alarm. */
export async function say(text) {
  const number = ++newest;
  isStopUnsent = false;
  clearError();
  const timer = setTimeout(() => number === newest && alarm(NOT_SENT, true), ALARM_AFTER_MS);
  try {
    await post("say", signed({ text }), SAY_TIMEOUT_MS);
    if (number === newest) showAlarm("");
    return true;
  } catch (error) {
    if (number === newest) alarm(error instanceof Refusal ? error.message : NOT_SENT, true);
    return false;
  } finally {
    clearTimeout(timer);
  }
}

export function showCommands({ has_arm, arm, warnings, situation }) {
  byId("arm").hidden = !has_arm;
  byId("put-there").hidden = arm !== "holding";
  // Words may fail while nothing else is wrong, but a stop's alarm ends only with all trouble.
  const now = warnings.length + !situation.epoch;
  if (now < troubles && !isStopUnsent && (isAlarmAboutWords || !now)) showAlarm("");
  troubles = now;
}

let sending = null;
byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  const field = byId("text");
  const text = field.value;
  if (text === sending) return;
  sending = text;
  // Selected, the words are kept for another try, and yet "stop" can be typed straight over them.
  field.select();
  if ((await say(text)) && field.value === text) field.value = "";
  if (sending === text) sending = null;
});
for (const each of byId("arm").children) each.addEventListener("click", once(() => say(each.value)));
byId("stop").addEventListener("click", () => stop());
window.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.repeat) stop();
}, { capture: true });

try {
  byId("speaker").value = localStorage.getItem(SPEAKER_KEY) ?? "";
  byId("speaker").addEventListener("input", ({ target }) => localStorage.setItem(SPEAKER_KEY, target.value));
} catch {
  // A browser may forbid storage. The name then lasts until the page is loaded again.
}
