import type { Command, Help } from "commander";
import { CLAIM_OPTIONS, EXECUTOR_OPTIONS } from "../contract/options.js";

/** Headings, each with the names of the commands or options under it. */
type Groups = Record<string, readonly string[]>;

const COMMAND_GROUPS: Groups = {
  "Test code:": ["init", "audit", "check", "gate", "identify"],
  "Study a method or a training run:": ["worst-case", "fit", "cifar", "list"],
  "Use saved results:": ["replay", "report", "merge"],
};

const SHARED_GROUPS: Groups = {
  "Baseline:": ["baseline", "update", "waive", "reason"],
  "Running:": [...Object.keys(EXECUTOR_OPTIONS), "backend"],
  "Cluster:": ["shard", "slurm", "sbatch", "wait"],
  "Output:": "verbose json results report out plot junit markdown certificate certificates folder note".split(" "),
  "Help:": ["help"],
};

interface Page {
  /** The first heading, over the options that are in no group. A page with few options has no headings. */
  heading?: string;
  groups?: Groups;
  examples: string[];
}

const EFFORT: Groups = { "Effort:": ["runs", "steps", "dimension", "seed", "seeds"] };

const PAGES: Record<string, Page> = {
  init: { examples: ["init", "init --python"] },
  audit: { heading: "What to audit:", examples: ["audit timm.optim", "audit my_optimizer.py --update"] },
  check: {
    heading: "What to check:",
    groups: { "A claim of your own:": Object.keys(CLAIM_OPTIONS), ...EFFORT },
    examples: ["check my-adam.ts", 'check gd --class smooth-convex --bound "L R^2 / (4 t + 2)"'],
  },
  gate: { heading: "What to check:", groups: EFFORT, examples: ["gate my-adam.ts --update", "gate my-adam.ts"] },
  identify: { heading: "What to identify:", examples: ["identify my-adam.ts"] },
  "worst-case": {
    heading: "The question:",
    groups: { "What is measured:": ["metric", "measure", "iterate", "window", "count", "start"] },
    examples: [
      "worst-case nesterov --class smooth-convex --steps 10",
      'worst-case gd --class "f: smooth-convex + C: convex-set" --steps 5 --measure "|x - x[t-1]|^2"',
      "worst-case gd --class smooth-strongly-convex --mu 0.1 --steps all",
    ],
  },
  fit: { heading: "What to fit:", examples: ["fit metrics.csv --column train_loss --plot fit.png"] },
  cifar: { heading: "What to train:", examples: ["cifar --quick", "cifar --optimizer my-adam.ts --rate 0.001"] },
  list: { examples: ["list nesterov"] },
  replay: { heading: "What to replay:", examples: ["replay .ratecheck/my-adam-trajectory-adam.json my-adam.ts"] },
  report: { examples: ["report results.json --out my-report"] },
  merge: { examples: ["merge shard-1.json shard-2.json --results all.json"] },
};

function headingOf(name: string, groups: Groups): string | undefined {
  return Object.keys(groups).find((heading) => groups[heading].includes(name));
}

/** Lists a command's options under their headings, in the order of `groups`, after those of no group. */
function showGroups(command: Command, groups: Groups, first: string): void {
  const groupItems: Help["groupItems"] = (_, items) =>
    new Map(
      [first, ...Object.keys(groups)].map((heading) => [
        heading,
        items.filter((item) => (headingOf(item.name(), groups) ?? first) === heading),
      ]),
    );
  command.configureHelp({ groupItems });
}

export function arrangeHelp(program: Command): void {
  program.commandsGroup("Learn more:").helpCommand(true);
  program.configureHelp({ subcommandTerm: (command) => command.name() });
  for (const command of program.commands) {
    command.helpGroup(headingOf(command.name(), COMMAND_GROUPS) as string);
    const { heading, groups, examples } = PAGES[command.name()];
    if (heading) showGroups(command, { ...groups, ...SHARED_GROUPS }, heading);
    const lines = examples.map((example) => `  ratecheck ${example}`);
    command.addHelpText("after", `\nExample${lines.length > 1 ? "s" : ""}:\n${lines.join("\n")}`);
  }
}
