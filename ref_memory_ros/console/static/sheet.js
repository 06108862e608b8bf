// The dialog in which one object is named, renamed, merged, parted or forgotten.
import { Listing, act } from "./api.js";
import { button, byId, make, once, redraw, setText } from "./dom.js";
import { choice, looksOf, sighting, thumbnail } from "./things.js";
import { ago, credit, lastSeen } from "./words.js";

const MOST_CHOICES = 24;
const GROUPS = {
  taught: "Names",
  assumed: "Words that it was asked for by",
  denied: "Words that do not mean it",
};
const sheet = byId("sheet");
const own = new Listing();
const others = new Listing();
const ticked = { view_ids: new Set(), expression_ids: new Set() };
let objectId = 0;
let mode = "names";
let renamed = null;
let opener = null;

const edit = (action, fields) => act("edit", { action, object_id: objectId, ...fields });

function setMode(next) {
  mode = next;
  for (const each of ["names", "merge", "part"]) byId(`sheet-${each}`).hidden = each !== mode;
  for (const each of Object.values(ticked)) each.clear();
  for (const id of ["merge-choices", "part-choices"]) redraw(byId(id), null, () => []);
  others.clear();
  byId("sheet-title").focus();
}

/** Make the form replace the expression `said` or, with null, add a name. */
function setRenamed(said) {
  renamed = said;
  setText(byId("name-label"), said ? `New name in place of “${said.written}”` : "Add a name");
}

export function openSheet(id) {
  [objectId, opener] = [id, document.activeElement];
  own.clear();
  setText(byId("sheet-title"), `Object ${id}`);
  for (const part of ["sheet-facts", "rows"]) redraw(byId(part), null, () => []);
  byId("name").value = byId("merge-search").value = "";
  setRenamed(null);
  document.querySelector("main").inert = true;
  sheet.show();
  setMode("names");
}

function closeSheet() {
  if (!sheet.open) return;
  sheet.close();
  document.querySelector("main").inert = false;
  // Its button may have been drawn anew meanwhile.
  const again = document.querySelector(`[aria-label="Edit object ${objectId}"]`) ?? byId("search");
  (opener?.isConnected ? opener : again).focus({ preventScroll: true });
}

function row(said, page) {
  const about = `“${said.written}”, ${credit(said)}`;
  const rename = () => {
    setRenamed(said);
    byId("name").value = said.written;
    byId("name").select();
    byId("name").focus();
  };
  return make("li", { className: `row ${said.origin}` },
    make("div", {}, said.written, make("small", {}, `${credit(said)}, ${ago(said.time_s, page)}`)),
    said.origin === "taught" && button("Rename", `Rename ${about}`, rename),
    button("Forget", `Forget ${about}`, () => edit("forget", { expression_ids: [said.id] })));
}

function showNames(thing, page) {
  const seen = lastSeen(thing, page);
  const [x, y, z] = thing.center_m.map((metres) => metres.toFixed(2));
  const centre = x ? `Position in metres: ${x}, ${y}, ${z}.` : "";
  redraw(byId("sheet-facts"), [looksOf(thing), seen, centre], () => [
    thumbnail(thing.thumbnails[0], `Picture of ${thing.title}`),
    make("div", {},
      make("p", {}, `By its looks, the robot calls it the ${thing.description}.`),
      sighting(thing, seen),
      make("small", {}, centre)),
  ]);
  const ages = thing.expressions.map((said) => ago(said.time_s, page));
  redraw(byId("rows"), [thing.expressions, ages], () => Object.entries(GROUPS).flatMap(([origin, heading]) => {
    const rows = thing.expressions.filter((said) => said.origin === origin).reverse();
    return rows.length ? [make("h3", {}, heading), make("ul", {}, ...rows.map((said) => row(said, page)))] : [];
  }));
  if (renamed && !thing.expressions.some(({ id }) => id === renamed.id)) setRenamed(null);
}

function showMerge(thing, news) {
  // Two things that are both in view cannot be one, and those in view come first in a listing.
  const query = byId("merge-search").value.trim();
  const page = others.follow({ query, limit: MOST_CHOICES + news.objects.length }, news);
  if (!page) return;
  const things = page.objects.filter((each) => each.id !== thing.id && !(each.in_view && thing.in_view));
  const merge = async (other_id) => (await edit("merge", { other_id })) && setMode("names");
  const note = things.length
    ? page.total > page.objects.length && "Search to find things that were seen longer ago."
    : `No other thing ${thing.in_view ? "that is out of view " : ""}${query ? "fits" : "is known"}.`;
  redraw(byId("merge-choices"), [things.map(looksOf), note], () => [
    ...things.map((each) => choice(each, () => merge(each.id))),
    note && make("p", { className: "quiet" }, note),
  ]);
}

function tickBox(ids, id, name) {
  const onchange = ({ target }) => (target.checked ? ids.add(id) : ids.delete(id));
  return make("input", { type: "checkbox", checked: ids.has(id), "aria-label": name, onchange });
}

function showPart(thing) {
  const stored = thing.thumbnails.filter((view) => view.view_id).reverse();
  const picture = (view) => {
    const name = view.view_id ? `Picture ${stored.indexOf(view) + 1}` : "In view now";
    return make("label", { className: "choice" },
      thumbnail(view), name, tickBox(ticked.view_ids, view.view_id, name));
  };
  const words = (said) => {
    const name = `“${said.written}”, ${credit(said)}`;
    return make("label", { className: "tick" }, tickBox(ticked.expression_ids, said.id, name), name);
  };
  const views = [...stored, ...thing.thumbnails.filter((view) => !view.view_id)];
  redraw(byId("part-choices"), looksOf(thing), () =>
    [make("div", { className: "choices" }, ...views.map(picture)), ...thing.expressions.map(words)]);
}

export function showSheet(news) {
  const page = sheet.open && own.follow({ object_ids: [objectId], all_views: true }, news);
  if (!page) return;
  const [thing] = page.objects;
  if (!thing) return closeSheet();
  setText(byId("sheet-title"), `${thing.title} (object ${thing.id})`);
  if (mode === "names") showNames(thing, page);
  else if (mode === "merge") showMerge(thing, news);
  else showPart(thing);
}

byId("naming").addEventListener("submit", async (event) => {
  event.preventDefault();
  const text = byId("name").value;
  if (!(await edit("name", { text, expression_ids: renamed ? [renamed.id] : [] }))) return;
  if (byId("name").value === text) byId("name").value = "";
  setRenamed(null);
});
byId("sheet-part").addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = { view_ids: [...ticked.view_ids], expression_ids: [...ticked.expression_ids] };
  if (await edit("part", fields)) setMode("names");
});
byId("forget").addEventListener("click", once(async () => (await edit("forget", {})) && closeSheet()));
byId("to-merge").addEventListener("click", once(() => setMode("merge")));
byId("to-part").addEventListener("click", once(() => setMode("part")));
for (const each of sheet.querySelectorAll(".back")) each.addEventListener("click", () => setMode("names"));
byId("close").addEventListener("click", closeSheet);
window.addEventListener("keydown", (event) => event.key === "Escape" && closeSheet());
