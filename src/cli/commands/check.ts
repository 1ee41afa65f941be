import type { Command } from "commander";
import type { Claim } from "../../contract/claim.js";
import type { CheckOptions } from "../../run/options.js";
import { parseHyper, parseInteger, parseList, parseShard } from "../arguments.js";
import { addCampaignFlags, type CampaignFlags, deliver, withProgress } from "../campaign.js";

type Flags = CampaignFlags & { certificates?: string } & Pick<
    CheckOptions,
    "seeds" | "runs" | "steps" | "dimension" | "hyper" | "only" | "shard"
  > &
  Partial<
    Pick<Claim, "class" | "bound" | "rate" | "factor" | "metric" | "iterate" | "window" | "count" | "from" | "tight">
  >;

async function runCheck(target: string | undefined, flags: Flags, command: Command): Promise<void> {
  const { seed, seeds, runs, steps, dimension, hyper, subject, only, shard, workers, timeout, python } = flags;
  const { bound, rate, factor, metric, iterate, window, count, from, tight } = flags;
  const parts = Object.entries({
    class: flags.class,
    bound,
    rate,
    factor,
    metric,
    iterate,
    window,
    count,
    from,
    tight,
  });
  const given = parts.filter(([, value]) => value !== undefined);
  if (given.length > 0 && (!flags.class || (bound === undefined && rate === undefined))) {
    command.error("error: a claim needs --class, and --bound or --rate", { exitCode: 2 });
  }
  const claim = given.length > 0 ? (Object.fromEntries(given) as unknown as Claim) : undefined;
  const { check } = await import("../../run/check.js");
  const options = { seed, seeds, runs, steps, dimension, claim, hyper, subject, only, shard, workers, timeout, python };
  const results = await withProgress((controls) => check(target, { ...options, ...controls }));
  if (flags.certificates)
    await (await import("../../run/counterexamples.js")).saveCertificates(results.findings, flags.certificates);
  await deliver({ ...results, command: process.argv.slice(2) }, target, flags);
}

export function defineCheck(program: Command): void {
  const command = program
    .command("check")
    .description("run every check that applies, or test the one claim given")
    .argument("[target]", "a subject file or a built-in (default: ratecheck.config.ts, or else the catalogue)")
    .option("--class <class>", "the claim's class of problems, such as smooth-convex")
    .option("--bound <formula>", 'the claim\'s bound, such as "L R^2 / (4 t + 2)"')
    .option("--rate <rate>", "the claim's exponent of t, or linear", (text) =>
      Number.isNaN(Number(text)) ? text : Number(text),
    )
    .option("--factor <formula>", "a linear rate's factor per step")
    .option("--tight", "refute a rate that is faster than claimed, too")
    .option("--metric <metric>", "gap (default), distance-squared or gradient-squared")
    .option("--iterate <iterate>", "last (default), best, average, weighted-average or average-value")
    .option("--window <window>", "the iterates pooled: before (x_0…x_{t−1}), after (x_1…x_t) or all")
    .option("--count <what>", "what t counts: gradients (default) or iterations")
    .option("--from <t>", "the first step of which the bound speaks (default: 1)", parseInteger)
    .option("--hyper <key=value>", "a number, a formula or min..max; repeatable", parseHyper)
    .option("--only <checks>", "only these kinds of check, such as bound,rate", parseList)
    .option("--runs <n>", "random problems for each claim (default: 100)", parseInteger)
    .option("--steps <n>", "the horizon of every problem (default: a mix, up to 4096)", parseInteger)
    .option("--dimension <n>", "the dimension of every random problem (default: a mix, up to 200)", parseInteger)
    .option("--seeds <n>", "repeat with this many consecutive seeds", parseInteger)
    .option("--certificates <folder>", "save the proof of each certified bound, for replay")
    .option("--shard <i/n>", "run only part i of n, to be joined by merge", parseShard);
  addCampaignFlags(command).action(runCheck);
}
