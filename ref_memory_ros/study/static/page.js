// The experimenter's page. People's words are only ever set as text.

const POLL_MS = 400, STATE_MS = 5000, STOP_MS = 1000, COMMAND_MS = 70000;
const STATES = { marked: " ✓", unmarked: " ?", open: "" };
const $ = (id) => document.getElementById(id);
const drawn = new Map();
let state = null, isPictureLoading = false;

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

// A part is built again only when its content changes, so that focus and clicks are not lost.
function redraw(id, content, build) {
  const key = JSON.stringify(content);
  if (drawn.get(id) === key) return false;
  drawn.set(id, key);
  $(id).replaceChildren(...build());
  return true;
}

async function request(path, timeoutMs, body) {
  const options = { signal: AbortSignal.timeout(timeoutMs) };
  if (body) {
    Object.assign(options, {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body),
    });
  }
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("There is no answer from ref-memory study run. Is it still running?");
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { status: response.status });
}

// Not the browser's own dialog, which would keep Stop from working while it is open.
function agrees(question) {
  setText("asked", question);
  $("question").returnValue = "";
  $("question").showModal();
  return new Promise((resolve) => {
    $("question").onclose = () => {
      if ($("question").returnValue === "stop") stop();
      resolve($("question").returnValue === "yes");
    };
  });
}

async function send(path, body = {}) {
  try {
    await request(path, COMMAND_MS, body);
    setText("error", "");
    await refresh();
    return true;
  } catch (error) {
    if (error.status === 428) {
      return await agrees(error.message) && send(path, { ...body, may_reset: true });
    }
    setText("error", error.message);
    return false;
  }
}

async function stop() {
  try {
    await request("stop", STOP_MS, {});
    setText("alarm", "");
  } catch (error) {
    const advice = "The stop was not confirmed. Use the robot's emergency stop.";
    setText("alarm", error.status ? error.message : advice);
  }
}

async function mayLeaveTrial() {
  if (!state.trial?.number || state.marked_id !== null) return true;
  return agrees("The intended object is not marked, so this trial cannot be scored. Go on?");
}

async function start(participant, trial) {
  const again = `${participant} has started trial ${trial.number} before. Do it again?`;
  if (trial.state !== "open" && !await agrees(again)) return;
  if (await mayLeaveTrial()) await send("start", { participant, number: trial.number });
}

async function withdraw(participant) {
  const question = `Erase all that ${participant} has said and done? This cannot be undone.`;
  if (await agrees(question)) await send("withdraw", { participant });
}

function upcoming() {
  const person = state.participants.find((each) => each.code === state.trial?.participant);
  return person?.trials[person.next - 1];
}

function showTrial() {
  const { trial, marked_id: markedId } = state;
  const next = upcoming(), isOn = Boolean(trial?.number);
  const wizard = trial?.wizard ? " You are the wizard: the robot waits for you." : "";
  if (isOn) {
    setText("trial", `${trial.participant}, trial ${trial.number}: ${trial.target}`);
    setText("details", `Condition: ${trial.condition}. Repetition: ${trial.repetition}.${wizard}`);
  } else {
    setText("trial", trial ? `${trial.participant}, paused` : "No trial is under way");
    const paused = next ? `The next target is: ${next.target}.` : "That was the last trial.";
    setText("details", trial ? paused : "Choose a participant's trial to begin.");
  }
  $("steps").hidden = !trial;
  $("next").hidden = !next;
  $("pause").disabled = $("unseen").disabled = !isOn;
  $("unseen").ariaPressed = markedId === 0;
  const marked = markedId ? `Object ${markedId} is marked as intended.`
    : markedId === 0 ? "The intended object is marked as having no box."
    : "Mark the intended object: click its box.";
  setText("marked", isOn ? marked : "");
}

function showObjects() {
  const objects = state.objects.toSorted((first, second) => first.id - second.id);
  const ids = objects.map((each) => each.id), isOn = Boolean(state.trial?.number);
  const chances = new Map(state.ranking);
  const marker = (id, properties, ...children) => make("button", {
    ...properties, ariaPressed: id === state.marked_id, disabled: !isOn,
    onclick: () => send("mark", { object_id: id }),
  }, ...children);
  const chooser = (id, words, asDestination) => make("button", {
    ariaLabel: `${words}: object ${id}`,
    onclick: () => send("override", { object_id: id, as_destination: asDestination }),
  }, words);
  redraw("boxes", [ids, state.marked_id, isOn], () => ids.map((id) => marker(
    id, { className: "box", ariaLabel: `Box of object ${id}` }, make("span", {}, `${id}`),
  )));
  objects.forEach(({ box: [left, top, right, bottom] }, at) => {
    const percent = (share) => `${100 * share}%`;
    Object.assign($("boxes").children[at].style, {
      left: percent(left), top: percent(top),
      width: percent(right - left), height: percent(bottom - top),
      zIndex: Math.round(1000 * (1 - (right - left) * (bottom - top))),  // Small ones on top.
    });
  });
  const captions = objects.map(({ id, looks }) => {
    const words = state.looks[id] || looks, chance = Math.round(100 * chances.get(id));
    const guess = chances.has(id) ? ` (the robot gives it ${chance}%)` : "";
    return `Object ${id}${words ? `, ${words}` : ""}${guess}`;
  });
  redraw("objects", [captions, state.marked_id, isOn, state.places], () => ids.map((id, at) => make(
    "li", {}, make("span", {}, captions[at]),
    marker(id, { ariaLabel: `Intended: object ${id}` }, "Intended"),
    chooser(id, "Take this", false),
    ...(state.places ? [chooser(id, "Put it here", true)] : []),
  )));
}

function showParticipant({ code, trials }, wasOpen) {
  const started = trials.filter((each) => each.state !== "open").length;
  const isHere = state.trial?.participant === code;
  const button = (trial) => make("button", {
    title: trial.target, ariaCurrent: isHere && state.trial.number === trial.number,
    ariaLabel: `${code}, trial ${trial.number}: ${trial.target} (${trial.state})`,
    onclick: () => start(code, trial),
  }, `${trial.number}${STATES[trial.state]}`);
  const conditions = [...new Set(trials.map((each) => each.condition))];
  return make(
    "details", { open: isHere || wasOpen, code },
    make("summary", {}, `${code} (${started} of ${trials.length})`),
    ...conditions.flatMap((name) => [
      make("p", { className: "hint" }, name),
      make("div", {}, ...trials.filter((each) => each.condition === name).map(button)),
    ]),
    make("p", {}, make("button", {
      disabled: !started, onclick: () => withdraw(code),
    }, `Withdraw ${code}`)),
  );
}

function show() {
  showTrial();
  showObjects();
  const turn = ([who, words]) => make("li", {}, make("b", {}, `${who}:`), ` ${words}`);
  if (redraw("dialogue", state.dialogue, () => state.dialogue.map(turn))) {
    $("dialogue").scrollTop = $("dialogue").scrollHeight;
  }
  const sections = [...$("participants").children];
  const open = sections.filter((each) => each.open).map((each) => each.code);
  const waiting = state.participants.find((each) => each.next <= each.trials.length);
  if (!sections.length && !state.trial) open.push(waiting?.code);
  redraw("participants", [state.participants, state.trial], () => (
    state.participants.map((each) => showParticipant(each, open.includes(each.code)))
  ));
  $("picture").hidden = !state.sees;
  $("blind").hidden = state.sees;
  if (state.sees && !isPictureLoading) {
    isPictureLoading = true;
    $("picture").src = `api/picture?${Date.now()}`;
  }
}

let asked = 0, shown = 0;

async function refresh() {
  const number = ++asked;
  let fault = "";
  try {
    const fresh = await request("state", STATE_MS);
    if (number < shown) return;
    [state, shown] = [fresh, number];
    show();
  } catch (error) {
    fault = error.message;
  }
  setText("fault", fault);
  document.querySelector("main").classList.toggle("old", Boolean(fault));
}

$("picture").onload = $("picture").onerror = () => { isPictureLoading = false; };
$("stop").onclick = stop;
addEventListener("keydown", (event) => { if (event.key === "Escape") stop(); });
$("next").onclick = () => start(state.trial.participant, upcoming());
$("pause").onclick = async () => await mayLeaveTrial() && send("pause");
$("finish").onclick = async () => await mayLeaveTrial() && send("finish");
$("unseen").onclick = () => send("mark", { object_id: null });
$("announce").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("words").value;
  if (await send("announce", { text }) && $("words").value === text) $("words").value = "";
};

for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
}
