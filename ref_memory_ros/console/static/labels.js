// Puts each box's label where it hides no other label, and as little as it can of other boxes.
const GAP_PX = 1;
const SCAN_STEP_PX = 6;
/** A label that would hide more than this share of another box is cut down to its number. */
const MOST_HIDDEN = 0.25;
const lastSpots = new WeakMap();

const area = ({ width, height }) => width * height;

function overlap(a, b, gap = 0) {
  const across = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x) + gap;
  const down = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y) + gap;
  return Math.max(across, 0) * Math.max(down, 0);
}

/** The places that touch a box, the most usual first. */
function spotsAround(box, { width, height }, frame) {
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const rows = [box.y - height, bottom, box.y, bottom - height];
  const corners = rows.flatMap((y) => [[box.x, y], [right - width, y]]);
  return [...corners, [right, box.y], [box.x - width, box.y]].map(([x, y]) => ({
    x: Math.max(0, Math.min(x, frame.width - width)),
    y: Math.max(0, Math.min(y, frame.height - height)),
    width,
    height,
  }));
}

function nearestFreeSpot(box, { width, height }, frame, isFree) {
  let [best, least] = [null, Infinity];
  for (let y = 0; y <= frame.height - height; y += SCAN_STEP_PX) {
    for (let x = 0; x <= frame.width - width; x += SCAN_STEP_PX) {
      const distance = Math.hypot(x - box.x, y - box.y);
      if (distance < least && isFree({ x, y, width, height })) {
        [best, least] = [{ x, y, width, height }, distance];
      }
    }
  }
  return best;
}

function sizeWith(label, text) {
  label.textContent = text;
  return label.getBoundingClientRect();
}

function placeInTurn(items, frame) {
  const taken = [];
  const isFree = (spot) => taken.every((each) => !overlap(spot, each, GAP_PX));
  for (const { label, box, long, short } of items) {
    const others = items.map((each) => each.box).filter((each) => each !== box);
    const hidden = (spot) => Math.max(0, ...others.map((each) => overlap(spot, each) / area(each)));
    const bestFor = (text, mostHidden) => spotsAround(box, sizeWith(label, text), frame)
      .map((spot, index) => ({ ...spot, index }))
      .filter((spot) => isFree(spot) && hidden(spot) <= mostHidden)
      // A label keeps its place unless another is clearly better, so that it does not flicker.
      .map((spot) => ({ ...spot, cost: hidden(spot) + 0.02 * (spot.index !== lastSpots.get(label)) }))
      .sort((a, b) => a.cost - b.cost)[0];
    label.hidden = false;
    const spot = bestFor(long, MOST_HIDDEN) ?? bestFor(short, 1)
      ?? nearestFreeSpot(box, sizeWith(label, short), frame, isFree);
    label.hidden = !spot;
    if (spot) {
      taken.push(spot);
      lastSpots.set(label, spot.index);
      Object.assign(label.style, { left: `${spot.x}px`, top: `${spot.y}px` });
    }
  }
}

/**
 * Place labels in a frame, with all lengths in pixels. The first get the best places.
 * Each item has its `label` element, its `box`, a `long` and a `short` text, and `isChosen`.
 * Where a third of them have no room, all but the chosen are cut down to their numbers.
 */
export function placeLabels(items, frame) {
  placeInTurn(items, frame);
  if (3 * items.filter(({ label, long }) => label.textContent !== long).length > items.length) {
    placeInTurn(items.map((each) => (each.isChosen ? each : { ...each, long: each.short })), frame);
  }
}
