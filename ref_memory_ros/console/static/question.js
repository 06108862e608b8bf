// The robot's open question, with its choices as pictures and its answers as buttons.
import { Listing } from "./api.js";
import { say } from "./commands.js";
import { button, byId, redraw, setText } from "./dom.js";
import { choose } from "./picture.js";
import { choice, looksOf } from "./things.js";

const listing = new Listing();

/** The question in words, and the words that each of its buttons says. */
function wording({ question, choices }) {
  if (question === "which" && choices.length) {
    return ["Which one do you mean?", { [choices.length > 1 ? "None of these" : "Not this one"]: "no" }];
  }
  return {
    which: ["Show the robot which one you mean: click it in the picture.", {}],
    where: ["Where should it go? Click the place in the picture.", {}],
    part: ["What should change?", { "The thing to take": "the thing", "The place for it": "the place" }],
    lesson: ["Should the robot learn those words?", { Yes: "yes", No: "no" }],
  }[question] ?? ["", {}];
}

export function showQuestion(news) {
  const { choices, grounding_id } = news.situation;
  const [text, answers] = wording(news.situation);
  byId("question").hidden = !text;
  setText(byId("question-text"), text);
  redraw(byId("answers"), answers, () =>
    Object.entries(answers).map(([label, words]) => button(label, label, () => say(words))));
  const things = (choices.length && listing.follow({ object_ids: choices }, news)?.objects) || [];
  redraw(byId("choices"), [grounding_id, things.map(looksOf)], () =>
    things.map((thing) => choice(thing, () => choose(thing.id, grounding_id))));
}
