// How often the 95% intervals of `fitDecay` hold the truth. A log given the wrong law counts as a miss.
// Usage: npx jiti bench/fit-coverage.ts [logs] [first seed]
import { fitDecay } from "../src/fit/fit-decay.js";
import { judgeFit, simulateLog } from "../test/fit/simulate.js";

const [logs = 1000, firstSeed = 10_001] = process.argv.slice(2).map(Number);
const groups = new Map<string, Record<string, boolean>[]>();
for (let seed = firstSeed; seed < firstSeed + logs; seed++) {
  const truth = simulateLog(seed);
  const judged = judgeFit(truth, fitDecay(truth.losses, { steps: truth.steps, target: truth.target }));
  for (const name of ["all", `law ${truth.law}`, `ρ ${truth.rho}`, `noise ${truth.kind}`, `warm-up ${truth.warmUp}`]) {
    groups.set(name, [...(groups.get(name) ?? []), judged]);
  }
}
const rows = [...groups].sort().map(([name, all]) => {
  const percent = (key: string) => Math.round((1000 * all.filter((judged) => judged[key]).length) / all.length) / 10;
  return [name, { logs: all.length, ...Object.fromEntries(Object.keys(all[0]).map((key) => [key, percent(key)])) }];
});
console.table(Object.fromEntries(rows));
