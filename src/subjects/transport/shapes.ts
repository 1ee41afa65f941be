import type { Schedule, Shape, Subject, UpdateRule } from "../../contract/subject.js";
import { BATCHED } from "../../execute/batched.js";
import { freshVector, type Vector } from "../../math/vector.js";
import { asVector } from "./frames.js";
import { lendLine, lendOracle } from "./oracle.js";
import type { Caller, Remote } from "./remote.js";
import { runSchedule, runSteps, runTransform } from "./runs.js";
import { decodeIterate, decodeNumber, decodeVector, encodeNumber } from "./wire.js";

export type RemoteShape = Exclude<Shape, "command">;

const ignore = (): void => {};

const readOffers = ({ has }: Record<string, unknown>): unknown[] => (Array.isArray(has) ? has : []);

/** The ways to save and resume that a rule or a schedule offers. */
function resuming(call: Caller["call"], has: unknown[]): Pick<Schedule, "save" | "load" | "rebuild"> {
  const restore = (name: string) => (state: unknown) => call({ request: { call: name, state }, read: ignore });
  return {
    ...(has.includes("save") && { save: () => call({ request: { call: "save" }, read: ({ state }) => state }) }),
    ...(has.includes("load") && { load: restore("load") }),
    ...(has.includes("rebuild") && { rebuild: restore("rebuild") }),
  };
}

/** Copies a vector that the program changed in place back into ours. */
function copyBack(target: Vector, value: unknown, what: string): void {
  const changed = decodeVector(value, what);
  if (changed.length !== target.length) {
    throw new Error(`It gave back ${what} with length ${changed.length}, not ${target.length}.`);
  }
  target.set(changed);
}

/** Each shape as ordinary functions, whose calls cross to the program. */
export function remoteShapes(remote: Remote): Required<Pick<Subject, RemoteShape>> {
  const runs = (): boolean => remote.program.can("raw") && remote.program.can("run");

  /** The program keeps g in one array exactly when we do, so that a check can see whether it holds on to it. */
  const gradientSender = (): ((g: Vector) => object) => {
    let last: Vector | undefined;
    return (g) => {
      const sameArray = g === last || undefined;
      last = g;
      return { g: asVector(g), sameArray };
    };
  };

  return {
    create(hyper, sizes, shapes) {
      const { call } = remote.instance();
      const has = call({ request: { call: "create", hyper, sizes, shapes }, read: readOffers });
      const gradient = gradientSender();
      const rule: UpdateRule = {
        step(x, g, learningRate, oracle, tensors) {
          const { f, answer } = lendOracle(oracle, x.length);
          call({
            request: {
              call: "step",
              x: asVector(x),
              ...gradient(g),
              learningRate: encodeNumber(learningRate),
              f,
              tensors,
            },
            answer,
            read(result) {
              copyBack(x, result.x, "x");
              if (result.g !== undefined) copyBack(g, result.g, "g");
            },
          });
        },
      };
      if (has.includes("output")) {
        rule.output = (x) =>
          call({ request: { call: "output", x: asVector(x) }, read: ({ x }) => decodeVector(x, "x") });
      }
      Object.assign(rule, resuming(call, has));
      if (runs()) BATCHED.steps.set(rule.step, (steps) => runSteps(call, steps, has.includes("output")));
      return rule;
    },

    *method(x0, oracle, known, hyper) {
      const { call, onward } = remote.instance();
      const { f, answer } = lendOracle(oracle, x0.length);
      call({ request: { call: "method", x0: asVector(x0), f, known, hyper }, answer, metered: true, read: ignore });
      const read = ({ x, named, done }: Record<string, unknown>) =>
        done === true ? undefined : decodeIterate(x, named, "x");
      for (;;) {
        const next = { request: { call: "next" }, answer, metered: true, read };
        const x = remote.program.suspended ? call(next) : yield* onward(next);
        if (!x) return;
        yield x;
      }
    },

    solve(x0, oracle, known, hyper) {
      const { f, answer } = lendOracle(oracle, x0.length);
      return remote.call({
        request: { call: "solve", x0: asVector(x0), f, known, hyper },
        answer,
        metered: true,
        read: ({ x, converged }) => ({ x: decodeVector(x, "x"), ...(typeof converged === "boolean" && { converged }) }),
      });
    },

    schedule(hyper) {
      const { call } = remote.instance();
      const has = call({ request: { call: "schedule", hyper }, read: readOffers });
      const schedule = (t: number, metric?: number): number =>
        call({
          request: { call: "rate", t, metric: metric === undefined ? undefined : encodeNumber(metric) },
          read: ({ learningRate }) => decodeNumber(learningRate, "learningRate"),
        });
      if (runs()) BATCHED.schedules.set(schedule, (steps, losses) => runSchedule(call, steps, losses));
      return Object.assign(schedule, resuming(call, has));
    },

    transform(hyper, sizes, shapes) {
      const { call } = remote.instance();
      call({ request: { call: "transform", hyper, sizes, shapes }, read: ignore });
      const gradient = gradientSender();
      const transform = (g: Vector): Vector =>
        call({
          request: { call: "apply", ...gradient(g) },
          read(result) {
            if (result.g !== undefined) copyBack(g, result.g, "g");
            const transformed = freshVector(g.length);
            copyBack(transformed, result.transformed, "a vector");
            return transformed;
          },
        });
      if (runs()) BATCHED.transforms.set(transform, (gradients) => runTransform(call, gradients));
      return transform;
    },

    lineSearch(hyper) {
      const { call } = remote.instance();
      call({ request: { call: "lineSearch", hyper }, read: ignore });
      return (phi) =>
        call({ request: { call: "search" }, answer: lendLine(phi), read: ({ step }) => decodeNumber(step, "step") });
    },
  };
}

/** A problem of the user's own whose `value` and `gradient` are in the program, which marks them with `true`. */
export function remoteProblem(remote: Remote, declared: unknown, problem: number): unknown {
  const { value, gradient } = Object(declared);
  const request = (call: string, x: Vector) => ({ call, problem, x: asVector(x) });
  return {
    ...Object(declared),
    ...(value === true && {
      value: (x: Vector) => remote.call({ request: request("value", x), read: (r) => decodeNumber(r.value, "value") }),
    }),
    ...(gradient === true && {
      gradient: (x: Vector) => remote.call({ request: request("gradient", x), read: (r) => decodeVector(r.g, "g") }),
    }),
  };
}
