import { AsyncLocalStorage } from "node:async_hooks";
import { syncBuiltinESMExports } from "node:module";

type Exit = (...values: unknown[]) => unknown;

const EXITS = ["exit", "reallyExit", "abort", "kill"];
const exits = process as unknown as Record<string, Exit>;
/** Tells the subject's calls from those of the program that is using the library. */
const trap = new AsyncLocalStorage<{ attempt?: string }>();
let originals: Exit[] = [];
let users = 0;

function replace(functions: readonly Exit[]): void {
  for (const [i, name] of EXITS.entries()) exits[name] = functions[i];
  syncBuiltinESMExports();
}

function trapped(name: string, original: Exit): Exit {
  return (...values) => {
    const state = trap.getStore();
    const harmless = name === "kill" && (values[0] !== process.pid || values[1] === 0);
    if (!state || harmless) return original.apply(process, values);
    state.attempt = `process.${name}(${name === "kill" ? "process.pid" : values.join(", ")})`;
    throw new Error(`it called ${state.attempt}`);
  };
}

/** Resolves, when the work has ended either way, to how it did and to its attempt at ending this process, if any. */
export interface Trapped<T> {
  outcome: Promise<T>;
  attempt?: string;
}

/** Runs `work` so that a call that would end this process throws. What it passes to `outside` is not affected. */
export async function trapExits<T>(work: (outside: (work: () => void) => void) => T | Promise<T>): Promise<Trapped<T>> {
  if (users++ === 0) {
    originals = EXITS.map((name) => exits[name]);
    replace(EXITS.map((name, i) => trapped(name, originals[i])));
  }
  const { exitCode } = process;
  const state = {};
  const outcome = trap.run(state, async () => work((callback) => trap.run(undefined as never, callback)));
  await outcome.catch(() => {});
  process.exitCode = exitCode;
  if (--users === 0) {
    replace(originals);
    trap.disable();
  }
  return { outcome, ...state };
}
