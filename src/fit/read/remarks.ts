import { behaviourOf } from "./choose.js";
import { EPOCH, HELD_OUT_WORDS, isLoss, SUMMARY } from "./names.js";
import { align } from "./rows.js";
import type { Series } from "./sheet.js";

// A remark on some lines, such as "(new best)" or "WARNING", splits one loss into series that take turns at its steps.

const ANOTHER_LOSS = new RegExp(String.raw`\b(${HELD_OUT_WORDS}|total)\b|${SUMMARY.source}`);
/** Only this many of the longest losses are compared, each with each. */
const COMPARED = 20;

/** Whether one of the counters rises wherever a line of one loss follows a line of the other. */
function takeTurns(pair: Series[], steps: Float64Array[][]): boolean {
  const next = [0, 0];
  for (let last = -1; next[0] < pair[0].count || next[1] < pair[1].count; next[last]++) {
    const turn = next[1] === pair[1].count || pair[0].lines[next[0]] < pair[1].lines[next[1]] ? 0 : 1;
    if (last === 1 - turn && !steps[turn].some((t, k) => t[next[turn]] > steps[last][k][next[last] - 1])) return false;
    last = turn;
  }
  return true;
}

function absorb(a: Series, b: Series): void {
  const both = new Uint32Array(a.count + b.count);
  both.set(a.lines);
  both.set(b.lines, a.count);
  const lines = both.sort().filter((line, i) => line !== both[i - 1]);
  const joined = { ...a, lines, count: lines.length, samples: new Map([...a.samples, ...b.samples]) };
  const [mine, theirs] = [a, b].map((each) => align(each, joined, false));
  Object.assign(a, joined, { values: mine.map((value, i) => (Number.isNaN(value) ? theirs[i] : value)) });
}

/** Joins a loss to another whose name ends its own, if they take turns. */
export function joinRemarked(all: Series[]): Series[] {
  const heading = all.filter(({ role, order }) => role === "counter" && order === EPOCH).slice(0, 1);
  const countersOf = (loss: Series): Series[] => {
    const own = all.filter(({ kind }) => kind === loss.kind).sort((a, b) => a.position - b.position);
    const bare = own.filter((each) => each.words === "column 1" && behaviourOf(each) === "counter");
    return [own.filter(({ role }) => role === "counter"), bare].find(({ length }) => length > 0) ?? heading;
  };
  const losses = new Set(all.filter((each) => isLoss(each) && each.count > 0).slice(0, COMPARED));
  const joined = new Set<Series>();
  for (const a of losses) {
    for (const b of losses) {
      if (a === b || joined.has(a) || joined.has(b) || !` ${b.words}`.endsWith(` ${a.words}`)) continue;
      if (ANOTHER_LOSS.test(b.words.slice(0, -a.words.length)) || a.lines.includes(b.lines[0])) continue;
      const [mine, theirs] = [countersOf(a), countersOf(b)];
      if (mine.map(({ order }) => order).join() !== theirs.map(({ order }) => order).join()) continue;
      if (!takeTurns([a, b], [mine.map((each) => align(each, a, true)), theirs.map((each) => align(each, b, true))]))
        continue;
      for (const [i, each] of [a, ...mine].entries()) absorb(each, [b, ...theirs][i]);
      joined.add(b);
    }
  }
  return all.filter((each) => !joined.has(each));
}
