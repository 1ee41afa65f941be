import { GUTTER, PANEL_WIDTH } from "../charts/panels.js";
import type { Box } from "./boxes.js";

/** A box as wide as the page, or boxes that flow down two columns. */
export type Strip = Box | { inColumns: Box[] };

export interface Placed {
  box: Box;
  x: number;
  y: number;
}

interface Filled {
  placed: Placed[];
  /** The height at which the boxes end. */
  end: number;
  left: Box[];
}

/** The boxes from `start` that must stay together. */
function runFrom(boxes: readonly Box[], start: number): Box[] {
  let end = start;
  while (boxes[end].keepWithNext && end + 1 < boxes.length) end++;
  return boxes.slice(start, end + 1);
}

/** A figure that waits for room may be passed only by its own text, which ends at the next heading or figure. */
const endsText = ({ heading, floats }: Box): boolean => heading !== undefined || floats === true;

/** The space above a heading, or between figures, grows by at most this many points, so that a column reaches its foot. */
const MOST_STRETCH = 22;

function stretched(placed: readonly Placed[], slack: number): Placed[] {
  const joints = placed.filter(({ box }, i) => i > 0 && (box.heading || (box.floats && placed[i - 1].box.floats)));
  const share = Math.min(MOST_STRETCH, Math.floor(Math.max(0, slack) / joints.length));
  let shift = 0;
  return placed.map((each) => {
    if (joints.includes(each)) shift += share;
    return { ...each, y: each.y + shift };
  });
}

/**
 * Sets boxes in one column from `top` down to `bottom`, with no gap above the first box. With `force`, boxes that should
 * stay together are parted if no column could hold them. If the last box must stay with what comes after it, then it
 * needs `following` points of room below it.
 */
function fill(boxes: readonly Box[], x: number, top: number, bottom: number, force: boolean, following = 0): Filled {
  const placed: Placed[] = [];
  const waiting: Box[] = [];
  let [y, next] = [top, 0];
  const place = (box: Box): void => {
    if (placed.length > 0) y += box.gap ?? 0;
    placed.push({ box, x, y });
    y += box.height;
  };
  while (next < boxes.length) {
    const run = runFrom(boxes, next);
    const [first] = run;
    const isOpen = next + run.length === boxes.length && run[run.length - 1].keepWithNext;
    const header = placed.length === 0 && first.header ? [first.header] : [];
    const height = [...header, ...run].reduce(
      (sum, box, i) => sum + (i + placed.length > 0 ? (box.gap ?? 0) : 0) + box.height,
      isOpen ? following : 0,
    );
    const fits = y + height <= bottom;
    if (waiting.length > 0 && endsText(first)) break;
    if (fits) [...header, ...run].forEach(place);
    else if (force && (placed.length === 0 || (height > bottom - top && y + first.height <= bottom))) {
      [...header, first].forEach(place);
      next += 1 - run.length;
    } else if (first.floats) waiting.push(...run);
    else break;
    next += run.length;
  }
  const left = boxes.slice(next);
  const resumed = left.findIndex(endsText);
  left.splice(resumed < 0 ? left.length : resumed, 0, ...waiting);
  if (left.length === 0 || placed.length === 0) return { placed, end: y, left };
  const spread = stretched(placed, bottom - y);
  return { placed: spread, end: y + spread[spread.length - 1].y - placed[placed.length - 1].y, left };
}

function fillBoth(boxes: readonly Box[], top: number, bottom: number, force: boolean): Filled {
  const first = fill(boxes, 0, top, bottom, force);
  const second = fill(first.left, PANEL_WIDTH + GUTTER, top, bottom, force);
  return { placed: [...first.placed, ...second.placed], end: Math.max(first.end, second.end), left: second.left };
}

/** The last two columns grow by this many points at a time, until they hold what is left. */
const BALANCING_STEP = 4;
const ABOVE_COLUMNS = 10;

/** Two columns, which end level if they hold all the boxes. */
function fillColumns(boxes: readonly Box[], top: number, bottom: number, force: boolean): Filled {
  const full = fillBoth(boxes, top, bottom, force);
  for (let end = top; full.left.length === 0 && end < full.end; end += BALANCING_STEP) {
    const level = fillBoth(boxes, top, end, false);
    if (level.left.length === 0) return level;
  }
  return full;
}

/** Breaks the strips into pages of the height `room`. */
export function paginate(strips: readonly Strip[], room: number): Placed[][] {
  const pages: Placed[][] = [[]];
  let y = 0;
  const pour = (boxes: Box[], gap: number, into: (boxes: Box[], top: number, force: boolean) => Filled): void => {
    for (let left = boxes; left.length > 0; ) {
      const filled = into(left, y > 0 ? y + gap : 0, y === 0);
      pages[pages.length - 1].push(...filled.placed);
      left = filled.left;
      y = left.length > 0 ? 0 : filled.end;
      if (left.length > 0) pages.push([]);
    }
  };
  let wide: Box[] = [];
  for (const strip of [...strips, { inColumns: [] }]) {
    if (!("inColumns" in strip)) {
      wide.push(strip);
      continue;
    }
    const opening = strip.inColumns.length > 0 ? runFrom(strip.inColumns, 0) : [];
    const following = opening.reduce((sum, { gap = 0, height }) => sum + gap + height, ABOVE_COLUMNS);
    pour(wide, wide[0]?.gap ?? 0, (boxes, top, force) => fill(boxes, 0, top, room, force, following));
    pour(strip.inColumns, ABOVE_COLUMNS, (boxes, top, force) => fillColumns(boxes, top, room, force));
    wide = [];
  }
  return pages;
}
