// The page's words for things, times and the arm.
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
const STAGES = {
  plan: "planning its move", approach: "reaching", look: "looking closely", descend: "going down",
  close: "closing its gripper", lift: "lifting", check: "checking its grip", carry: "carrying",
  place: "placing", hand_over: "handing over", put_down: "putting it down", retreat: "moving back",
  holding: "holding something", idle: "still",
};

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

export function duration(seconds) {
  const [unit, length] = UNITS.find(([, each]) => seconds >= each) ?? UNITS.at(-1);
  return counted(Math.floor(seconds / length), unit);
}

/** How long ago a time of the memory's clock was. `page` is the listing that it came in. */
export function ago(timeS, page) {
  const seconds = Date.now() / 1000 + page.clockOffsetS - timeS;
  return seconds < 60 ? "a moment ago" : `${duration(seconds)} ago`;
}

export const titleOf = (situation, id) =>
  situation.titles.find((each) => each.object_id === id)?.text ?? "thing";

export const armStatus = (stage) => (stage ? `The arm is ${STAGES[stage] ?? stage}` : "");

export function lastSeen(thing, page) {
  const seen = thing.in_view
    ? `In view now, ${thing.where}.`
    : `Last seen ${ago(thing.last_seen_s, page)}, ${thing.where}.`;
  return thing.uncertain ? `${seen} It may be mixed up with a look-alike.` : seen;
}

export function credit({ origin, speaker }) {
  const verb = { taught: "taught", assumed: "used", denied: "ruled out" }[origin];
  return `${verb} by ${speaker || "someone"}`;
}
