// How often the stochastic checks err, over many seeds:  npx jiti bench/false-alarms.ts [seeds]
import { type CheckOptions, check } from "ratecheck";

const seeds = Number(process.argv[2] ?? 200);

async function count(target: string, options: CheckOptions): Promise<void> {
  const verdicts: Record<string, Record<string, number>> = {};
  const { claim } = options;
  await check(target, {
    ...options,
    seeds,
    workers: 1,
    onProgress(_done, _total, { check: kind, id, verdict }) {
      const label = `${target} ${kind} ${claim ? `${claim.bound ?? `O(t^${claim.rate})`}, ${claim.iterate ?? "last"} iterate` : id}`;
      verdicts[label] ??= {};
      verdicts[label][verdict] = (verdicts[label][verdict] ?? 0) + 1;
    },
  });
  for (const [label, counts] of Object.entries(verdicts)) console.log(label, JSON.stringify(counts));
}

console.log("True claims, which must hold:");
for (const name of ["sgd", "mini-batch"]) await count(name, { only: ["expectation", "expected-rate"] });
console.log("False claims, which must be refuted:");
await count("sgd", { claim: { class: "stochastic-smooth-convex", rate: -1 } });
await count("sgd", { claim: { class: "stochastic-smooth-convex", iterate: "average", rate: -1 } });
await count("sgd", {
  claim: { class: "stochastic-smooth-convex", iterate: "average", bound: "(L R^2 + sigma R) / T" },
});
