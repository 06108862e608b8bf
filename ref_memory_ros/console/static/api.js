// Talks to the console's server. A browser has six connections to a host, and Stop must always get
// one. So there is at most one request at a time for news, for the picture, for reading the memory
// and for a click or an edit.
import { byId } from "./dom.js";
import { clearError, showError } from "./notices.js";

const NEWS_TIMEOUT_MS = 2000;
const READ_TIMEOUT_MS = 10000;
const ACT_TIMEOUT_MS = 35000;
const RETRY_MS = 1000;
let clockOffsetS = null;
let hurry = () => {};

/** Wait until it is time for more news: after `delayMs`, or once a request or a person has acted. */
export const newsDue = (delayMs) => new Promise((resolve) => {
  hurry = resolve;
  setTimeout(resolve, delayMs);
});
for (const kind of ["click", "input"]) window.addEventListener(kind, () => hurry());

/** The server answered, and said no. */
export class Refusal extends Error {}

export async function fetchNews() {
  const response = await fetch("api/state", { signal: AbortSignal.timeout(NEWS_TIMEOUT_MS) });
  const news = await response.json();
  clockOffsetS = news.now_s - Date.now() / 1000;
  return news;
}

export async function post(name, body, timeoutMs) {
  const response = await fetch(`api/${name}`, {
    signal: AbortSignal.timeout(timeoutMs),
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Refusal(await response.text());
  const answer = await response.json();
  hurry();
  return answer;
}

/** Add who does it, and when by the server's clock. The server ignores what arrives late. */
export const signed = (body) => ({
  ...body,
  speaker: byId("speaker").value.trim(),
  sent_s: clockOffsetS === null ? null : Date.now() / 1000 + clockOffsetS,
});

let isActing = false;

/** Send a click or an edit. Gives the response or, having shown why not, null. */
export async function act(name, body) {
  if (isActing) {
    showError("The robot is still busy with your last click. Try again in a moment.");
    return null;
  }
  isActing = true;
  clearError();
  try {
    const response = await post(name, signed(body), ACT_TIMEOUT_MS);
    clearError();
    return response ?? {};
  } catch (error) {
    showError(error instanceof Refusal ? error.message : "The console did not answer that click.");
    return null;
  } finally {
    isActing = false;
  }
}

let reads = Promise.resolve();

/** Keeps one list of objects up with the memory, which another browser may change too. */
export class Listing {
  #key = null;
  #request = null;
  #page = null;
  #isReading = false;
  #retryAtMs = 0;
  /** Why the last read failed, or empty. */
  fault = "";

  /** Give the newest answer to `request`, or null before the first, and renew it if need be. */
  follow(request, { situation, objects }) {
    const inView = objects.map(({ id, uncertain }) => [id, uncertain]);
    const key = JSON.stringify([request, situation.epoch, situation.revision, inView]);
    const isDue = key !== this.#key && Date.now() >= this.#retryAtMs;
    if (isDue && situation.epoch && !this.#isReading) this.#read(request, key);
    return this.#request === JSON.stringify(request) ? this.#page : null;
  }

  /** Drop the answer, so that it is not shown again when it may be out of date. */
  clear() {
    this.#key = this.#request = this.#page = null;
  }

  #read(request, key) {
    this.#isReading = true;
    reads = reads.then(async () => {
      try {
        const page = await post("objects", request, READ_TIMEOUT_MS);
        this.#page = { ...page, clockOffsetS: page.now_s - Date.now() / 1000 };
        [this.#key, this.#request, this.fault] = [key, JSON.stringify(request), ""];
      } catch (error) {
        this.fault = error instanceof Refusal ? error.message : "The memory did not answer.";
        this.#retryAtMs = Date.now() + RETRY_MS;
      }
      this.#isReading = false;
    });
  }
}
