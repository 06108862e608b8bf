// Why the robot takes the latest command as it does.
import { byId, make, redraw } from "./dom.js";
import { titleOf } from "./words.js";

const FEW = 3;
const NOTHING = "No request is open. Ask for something, and the robot's reasons appear here.";
const UNKNOWN = "The robot's reasons cannot be read now.";
const FIGURES = "A similarity runs from −1 to 1. Compare it only with the others of its kind.";

function figures({ visual, memory, recalled }) {
  const name = recalled ? `, and to “${recalled}” ${memory.toFixed(2)}` : "";
  return `The words' similarity to its picture is ${visual.toFixed(2)}${name}.`;
}

function row(reason, situation, hasFigures) {
  const percent = Math.round(100 * reason.probability);
  const filled = make("span", {});
  filled.style.width = `${percent}%`;
  return make("li", {},
    make("span", {}, `${titleOf(situation, reason.object_id)} (object ${reason.object_id})`),
    make("span", { className: "bar" }, filled),
    make("span", { className: "chance" }, `${percent}%`),
    make("small", {}, reason.text, hasFigures && ` ${figures(reason)}`));
}

export function showWhy({ situation }) {
  const { explanations, titles, epoch } = situation;
  const hasFigures = byId("figures").checked;
  const explain = ({ words, summary, reasons }) => make("div", { className: "explanation" },
    make("h3", {}, `“${words}”`),
    make("p", {}, summary),
    make("ol", {}, ...reasons.slice(0, hasFigures ? undefined : FEW)
      .map((reason) => row(reason, situation, hasFigures))));
  const note = explanations.length ? hasFigures && FIGURES : (epoch && NOTHING) || UNKNOWN;
  redraw(byId("why"), [explanations, titles, hasFigures, note], () =>
    [...explanations.map(explain), note && make("p", { className: "quiet" }, note)]);
}
