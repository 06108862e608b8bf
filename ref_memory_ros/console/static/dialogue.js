// Who said and clicked what, newest first.
import { byId, make, setText } from "./dom.js";

const SLOW_S = 0.7;
const shown = new Map();

function line({ kind, speaker, text }) {
  const who = speaker && make("b", {}, kind === "did" ? speaker : `${speaker}:`);
  return make("p", { className: kind }, who, who && " ", text);
}

/** Only new lines are added, so that a screen reader reads each once. */
export function showDialogue({ dialogue, waiting_s }) {
  const keyed = new Map(dialogue.map((each) => [JSON.stringify(each), each]));
  for (const [key, element] of shown) {
    if (!keyed.has(key)) {
      element.remove();
      shown.delete(key);
    }
  }
  for (const [key, each] of keyed) {
    if (!shown.has(key)) {
      shown.set(key, line(each));
      byId("dialogue").prepend(shown.get(key));
    }
  }
  const isWaiting = waiting_s > SLOW_S;
  byId("waiting").hidden = !isWaiting && dialogue.length > 0;
  setText(byId("waiting"), isWaiting
    ? "The robot is thinking…"
    : "Ask for something on the table, or type “help”. The replies appear here, newest first.");
}
