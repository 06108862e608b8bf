// The list of all that the robot remembers, its search, and the bar that undoes the last edit.
import { Listing, act } from "./api.js";
import { button, byId, make, once, redraw, setText } from "./dom.js";
import { openSheet } from "./sheet.js";
import { looksOf, sighting, thumbnail } from "./things.js";
import { counted, credit, lastSeen } from "./words.js";

const PAGE = 24;
const MOST_NAMES = 3;
const listing = new Listing();
const cards = new Map();
let offset = 0;
let editId = 0;

function nameLines({ expressions }) {
  const taught = expressions.filter((said) => said.origin === "taught").reverse();
  const lines = taught.slice(0, MOST_NAMES).map((said) =>
    make("li", {}, `“${said.written}” `, make("small", {}, credit(said))));
  const rest = taught.length - MOST_NAMES;
  const note = taught.length ? rest > 0 && `and ${rest} more` : "It has no name yet.";
  return make("ul", {}, ...lines, note && make("li", { className: "quiet" }, note));
}

function drawCard(thing, page) {
  if (!cards.has(thing.id)) cards.set(thing.id, make("article", { className: "card" }));
  const seen = lastSeen(thing, page);
  redraw(cards.get(thing.id), [looksOf(thing), seen], () => [
    thumbnail(thing.thumbnails[0], `Picture of ${thing.title}`),
    make("div", {},
      make("div", { className: "heading" },
        make("h3", {}, `${thing.title} `, make("small", {}, `object ${thing.id}`)),
        button("Edit", `Edit object ${thing.id}`, () => openSheet(thing.id))),
      nameLines(thing),
      sighting(thing, seen)),
  ]);
  return cards.get(thing.id);
}

function summary({ total, objects }, query) {
  if (!total) return query ? "Nothing fits that search." : "The robot knows no things yet.";
  const range = total > PAGE ? `${offset + 1} to ${offset + objects.length} of ` : "";
  return `${range}${counted(total, "thing")}${query ? " found" : ""}`;
}

function showUndo({ edit_id, edit }) {
  editId = edit_id;
  byId("undo-bar").hidden = !edit_id;
  setText(byId("edit"), edit);
}

export function showMemory(news) {
  showUndo(news.situation);
  const query = byId("search").value.trim();
  const page = listing.follow({ query, offset, limit: PAGE }, news);
  const fault = news.situation.epoch ? listing.fault : "The memory cannot be read now.";
  if (fault) setText(byId("count"), `${fault}${cards.size ? " This list may be out of date." : ""}`);
  if (!page) return;
  if (offset && offset >= page.total) offset = 0;
  if (!fault) setText(byId("count"), summary(page, query));
  const ids = page.objects.map((thing) => thing.id);
  for (const id of cards.keys()) if (!ids.includes(id)) cards.delete(id);
  const drawn = page.objects.map((thing) => drawCard(thing, page));
  redraw(byId("cards"), ids, () => drawn);
  byId("pages").hidden = page.total <= PAGE;
  byId("earlier").disabled = !offset;
  byId("later").disabled = offset + PAGE >= page.total;
}

function turnPage(by) {
  offset = Math.max(0, offset + by * PAGE);
  byId("memory").scrollIntoView();
}

byId("search").addEventListener("input", () => { offset = 0; });
byId("earlier").addEventListener("click", () => turnPage(-1));
byId("later").addEventListener("click", () => turnPage(1));
byId("undo").addEventListener("click", once(() => act("edit", { action: "undo", edit_id: editId })));
