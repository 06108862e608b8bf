// Asks the console for news four times a second, and hands it to each part of the page.
import { fetchNews, newsDue } from "./api.js";
import { showCommands } from "./commands.js";
import { showDialogue } from "./dialogue.js";
import { byId, setText } from "./dom.js";
import { showMemory } from "./memory.js";
import { showNotices } from "./notices.js";
import { showPicture } from "./picture.js";
import { showPointing } from "./pointing.js";
import { showQuestion } from "./question.js";
import { showSheet } from "./sheet.js";
import { showWhy } from "./why.js";
import { armStatus } from "./words.js";

const POLL_MS = 250;
const NO_ANSWER = "The console does not answer. To stop the arm, use the robot's emergency stop.";
const NO_SITUATION = {
  epoch: "", titles: [], grounding_id: 0, question: "", choices: [], explanations: [], edit_id: 0, edit: "",
};
let last = { frames: 0, dialogue: [], old_picture_s: null };
let lastMs = 0;

/** With no news, only the dialogue so far is still known to be true. */
const withoutNews = () => ({
  ...last,
  objects: [],
  situation: NO_SITUATION,
  waiting_s: null,
  arm: "",
  old_picture_s: last.frames ? (last.old_picture_s ?? 0) + (Date.now() - lastMs) / 1000 : null,
  warnings: [NO_ANSWER],
  isCutOff: true,
});

function status({ isCutOff, situation, frames, old_picture_s, arm }) {
  if (isCutOff) return "Not connected";
  if (arm) return armStatus(arm);
  if (!situation.epoch) return "Waiting for the robot";
  return frames && old_picture_s === null ? "Ready" : "Waiting for the camera";
}

function show(news) {
  setText(byId("status"), status(news));
  showPointing(news, showPicture(news));
  for (const part of [showNotices, showCommands, showQuestion, showDialogue, showWhy, showMemory, showSheet]) {
    part(news);
  }
}

async function poll() {
  const news = await fetchNews().catch(() => null);
  if (news) [last, lastMs] = [news, Date.now()];
  newsDue(POLL_MS).then(poll);
  show(news ?? withoutNews());
}

poll();
