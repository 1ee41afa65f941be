import { type Command, InvalidArgumentError, Option } from "commander";
import type { CifarOptions } from "../../cifar/index.js";
import {
  CAMPAIGN_OPTIONS,
  CIFAR_FILE_OPTIONS,
  EXECUTOR_OPTIONS,
  SHARD_OPTION,
  TRAINING_OPTIONS,
} from "../../contract/options.js";
import { addOptions, parseNumber, wordsOf } from "../arguments.js";
import { deliverCifar } from "../campaign.js";
import { addSlurm } from "../slurm.js";

interface Flags extends Omit<CifarOptions, "models" | "rates" | "seeds" | "optimizer"> {
  model: "a" | "b" | "both";
  optimizer?: string;
  rate?: CifarOptions["rates"];
  seed?: number[];
  report?: string;
  json?: true;
}

/** Lists are split at spaces and not at commas, so that the decimal comma of 0,1 is never two numbers. */
function addNumber(text: string, earlier: unknown): number[] {
  return [...(Array.isArray(earlier) ? earlier : []), parseNumber(text)];
}

function addRate(text: string, earlier: unknown): CifarOptions["rates"] {
  if (earlier !== undefined && (text === "higher") !== (earlier === "higher")) {
    throw new InvalidArgumentError('Give numbers or "higher", but not both.');
  }
  return text === "higher" ? text : addNumber(text, earlier);
}

function parseModel(text: string): string {
  if (!/^(a|b|both)$/i.test(text)) throw new InvalidArgumentError("It must be a, b or both.");
  return text.toLowerCase();
}

export function defineCifar(program: Command): void {
  const command = program
    .command("cifar")
    .description("train the CIFAR-10 networks with the built-in optimizers, or with yours")
    .option("--model <name>", "the network: a, b or both", parseModel, "a")
    .option("--optimizer <target>", "a subject file or a built-in update rule (default: all eight)")
    .option("--rate <rates...>", 'learning rates, or "higher" (default: two for each optimizer)', addRate)
    .option(
      "--seed <seeds...>",
      "make each run once with each seed (default: 1 2 3 for the whole experiment, else 1)",
      addNumber,
    )
    .option("--no-plateau", "keep the learning rate constant")
    .addOption(
      new Option("--backend <name>", "the back end (default: the fastest that works)").choices([
        "native",
        "webgpu",
        "wasm",
      ]),
    )
    .option("--report <folder>", "also write the report")
    .action(async (flags: Flags) => {
      const { runCifar } = await import("../../cifar/index.js");
      const onEvent = (await import("../cifar-progress.js")).progressPrinter(process.stderr);
      await deliverCifar(await runCifar({ ...cifarOptions(flags), onEvent }), { ...flags, results: undefined });
    });
  addOptions(command, {
    subject: CAMPAIGN_OPTIONS.subject,
    ...TRAINING_OPTIONS,
    ...CIFAR_FILE_OPTIONS,
    ...SHARD_OPTION,
    ...EXECUTOR_OPTIONS,
    workers: {
      ...EXECUTOR_OPTIONS.workers,
      help: "runs to train at once (default: as cores, memory and the GPU allow)",
    },
  });
  addSlurm(command, async () =>
    (await import("../../cifar/experiment.js")).identifyExperiment(cifarOptions(command.opts())),
  );
}

function cifarOptions({ model, rate, seed, ...rest }: Flags): CifarOptions {
  const { optimizer, subject, epochs, images, data, backend, python, hyper, plateau, shortBatch, quick } = rest;
  const valued = { model, optimizer, subject, rate, hyper, epochs, images, seed, data, backend, python };
  const command = ["cifar", ...wordsOf({ ...valued, noPlateau: !plateau, shortBatch, quick })];
  return { ...rest, models: model === "both" ? ["a", "b"] : [model], rates: rate, seeds: seed, command };
}
