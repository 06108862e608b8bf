// People's words reach the page only as text nodes, never as markup.
const POLL_MS = 250;
const STATE_TIMEOUT_MS = 2000;
const STOP_TIMEOUT_MS = 900;
const NO_STOP = "The stop did not arrive. Use the robot's emergency stop.";
const NO_ANSWER = "The console does not answer. To stop the arm, use the robot's emergency stop.";
const byId = (id) => document.getElementById(id);
const boxes = new Map();
const shown = new Map();
let edits = 0;
let forgotten = null; // The last row that was forgotten. It keeps its place, with an Undo button.
let pictureMs = null;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

class Refusal extends Error {}

async function post(name, body, timeoutMs) {
  const response = await fetch(`api/${name}`, {
    signal: timeoutMs ? AbortSignal.timeout(timeoutMs) : null,
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Refusal(await response.text());
  return response.json();
}

// Whoever stops the arm must know within a second if that failed. The words may be a stop too.
async function actAtOnce(name, body, unanswered) {
  byId("alarm").textContent = byId("error").textContent = "";
  try {
    await post(name, body, STOP_TIMEOUT_MS);
  } catch (error) {
    byId("alarm").textContent = error instanceof Refusal ? error.message : unanswered;
  }
}

const stop = () => actAtOnce("stop", {}, NO_STOP);
const say = (text) => actAtOnce("say", { text, speaker: byId("speaker").value }, NO_ANSWER);

// A browser has six connections to a host. With one such request at a time, Stop always gets one.
let isWaiting = false;
async function actAlone(name, body, onDone = () => {}) {
  if (isWaiting) {
    byId("error").textContent = "The robot is still thinking. Try again in a moment.";
    return;
  }
  isWaiting = true;
  byId("error").textContent = "";
  try {
    await post(name, body);
    onDone();
  } catch (error) {
    byId("error").textContent = error instanceof Refusal ? error.message : NO_ANSWER;
  }
  edits += 1;
  isWaiting = false;
}

// Redrawing what has not changed would swallow clicks and selections.
function changed(part, value) {
  const text = JSON.stringify(value);
  const isNew = shown.get(part) !== text;
  shown.set(part, text);
  return isNew;
}

const caption = (object) => `#${object.id} ${object.names[0] ?? object.label}`.trim();

function showBoxes({ objects, grounding }) {
  for (const [id, box] of boxes) {
    if (!objects.some((object) => object.id === id)) {
      box.remove();
      boxes.delete(id);
    }
  }
  for (const object of objects) {
    if (!boxes.has(object.id)) {
      const onclick = () => actAlone("correct", { object_id: object.id });
      boxes.set(object.id, make("button", { className: "box", onclick }, make("span")));
      byId("boxes").append(boxes.get(object.id));
    }
    const box = boxes.get(object.id);
    const [left, top, right, bottom] = object.box.map((share) => 100 * share);
    const [width, height] = [right - left, bottom - top];
    Object.assign(box.style, {
      left: `${left}%`, top: `${top}%`, width: `${width}%`, height: `${height}%`,
      zIndex: Math.round(10000 - width * height), // A small box inside a large one stays clickable.
    });
    box.classList.toggle("target", object.id === grounding?.object_id);
    box.classList.toggle("uncertain", object.uncertain);
    box.firstChild.textContent = caption(object);
  }
}

function showRanking(grounding) {
  const outcome = grounding.corrected
    ? `taught as #${grounding.object_id}. The ranking before that:`
    : grounding.status.replace("_", " ");
  byId("mention").textContent = `“${grounding.mention}”: ${outcome}`;
  byId("ranking").replaceChildren(...grounding.ranking.map((each) => {
    const cells = [
      `#${each.object_id}`, `${Math.round(100 * each.probability)}%`, each.visual.toFixed(2),
      each.recalled ? each.memory.toFixed(2) : "", each.recalled,
    ];
    return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
  }));
}

// The second click of a double click would land on whatever the first has put there.
const button = (label, act) =>
  make("button", { onclick: (event) => event.detail > 1 || act() }, label);

function row(object_id, said) {
  const { id: expression_id, text, speaker, origin, isForgotten } = said;
  const forget = () => actAlone("forget", { object_id, expression_id }, () => {
    forgotten = { ...said, object_id, isForgotten: true };
  });
  const restore = () => actAlone("restore", { expression_id }, () => { forgotten = null; });
  const state = isForgotten ? "forgotten" : origin;
  return make("div", { className: `said ${state}` },
    make("span", {}, text),
    make("small", {}, speaker ? `${state}, ${speaker}` : state),
    isForgotten ? button("Undo", restore) : button("Forget", forget));
}

async function card(object) {
  const object_id = object.id;
  const forgetAll = () => confirm(`Forget object ${object_id} and all that it was called?`)
    && actAlone("forget_object", { object_id });
  const said = await post("expressions", { object_id });
  if (forgotten?.object_id === object_id && !said.some(({ id }) => id === forgotten.id)) {
    said.push(forgotten);
  }
  const rows = said.sort((a, b) => a.id - b.id).map((each) => row(object_id, each));
  const title = make("div", {},
    make("b", {}, `#${object_id} ${object.label}`),
    button("Forget object", forgetAll));
  return make("div", { className: "object" }, title, ...rows);
}

let isListing = false;
async function showObjects({ objects, turns }) {
  const names = objects.map((object) => [object.id, object.names]);
  if (isListing || !changed("objects", [names, turns, edits])) return;
  isListing = true;
  try {
    const cards = [];
    for (const object of objects) cards.push(await card(object));
    byId("objects").replaceChildren(...cards);
  } catch {
    shown.delete("objects");
  }
  isListing = false;
}

function showWarnings(warnings, oldPictureS) {
  const age = oldPictureS === null ? [] : [`The picture is ${Math.round(oldPictureS)} s old.`];
  const text = [...age, ...warnings].join("\n");
  if (changed("warnings", text)) byId("warnings").textContent = text;
  byId("view").classList.toggle("old", oldPictureS !== null);
}

function show(state) {
  if (state.frames) pictureMs = performance.now() - 1000 * (state.old_picture_s ?? 0);
  showWarnings(state.warnings, state.old_picture_s);
  byId("arm").hidden = !state.arm;
  const camera = state.frames ? "" : "Waiting for the camera. ";
  byId("status").textContent = camera + (state.arm ? `Arm: ${state.arm.replace("_", " ")}` : "");
  const picture = byId("picture");
  if (state.frames && picture.complete && changed("picture", state.frames)) {
    picture.src = `api/picture?frame=${state.frames}`;
  }
  showBoxes(state);
  showObjects(state);
  if (state.grounding && changed("ranking", state.grounding)) showRanking(state.grounding);
  if (changed("dialogue", state.dialogue)) {
    byId("dialogue").replaceChildren(...state.dialogue.reverse().map(([speaker, text]) =>
      make("li", {}, make("b", {}, speaker), text)));
  }
}

async function poll() {
  try {
    const signal = AbortSignal.timeout(STATE_TIMEOUT_MS);
    show(await (await fetch("api/state", { signal })).json());
  } catch {
    byId("status").textContent = "";
    showBoxes({ objects: [] });
    showWarnings([NO_ANSWER], pictureMs && (performance.now() - pictureMs) / 1000);
  }
  setTimeout(poll, POLL_MS);
}

byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  // The word "stop" must get through too, so an utterance never waits its turn.
  say(byId("text").value);
  byId("text").value = "";
});
for (const each of byId("arm").children) each.addEventListener("click", () => say(each.value));
byId("stop").addEventListener("click", stop);
document.addEventListener("keydown", (event) => event.key === "Escape" && stop());
poll();
