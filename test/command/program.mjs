// A program written from docs/protocol.md alone. It serves the built-ins that its arguments name, with plain arrays.
// An argument such as sgd:hang serves sgd under the name "hang", and does that on the third step.
import { spawn } from "node:child_process";
import { appendFileSync, readSync, writeSync } from "node:fs";
import { builtIn } from "../../dist/index.js";

const pause = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
const retrying = (io) => {
  for (;;) {
    try {
      return io();
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
      pause(1);
    }
  }
};
const buffer = Buffer.alloc(2 ** 16);
function receive() {
  let line = "";
  while (!line.endsWith("\n")) {
    const length = retrying(() => readSync(0, buffer));
    if (length === 0) process.exit();
    line += buffer.toString("utf8", 0, length);
  }
  return JSON.parse(line);
}
function write(text) {
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; ) at += retrying(() => writeSync(1, bytes, at));
}
const plain = (_, value) =>
  value instanceof Float64Array
    ? [...value]
    : typeof value === "number" && !Number.isFinite(value)
      ? `${value}`
      : value;
const send = (message) => write(`${JSON.stringify(message, plain)}\n`);
const vector = (entries) => Float64Array.from(entries, Number);

function ask(question) {
  send(question);
  const answer = receive();
  if (answer.stop) throw new Error("stopped");
  return answer.result;
}

function oracleOf({ oracle, has }) {
  const all = {
    hessian: (x) => ask({ ask: "hessian", oracle, x }).map(vector),
    project: (x) => vector(ask({ ask: "project", oracle, x })),
    prox: (x, step) => vector(ask({ ask: "prox", oracle, x, step })),
    sample: (batchSize) => oracleOf(ask({ ask: "sample", oracle, batchSize })),
    term: (index) => oracleOf(ask({ ask: "term", oracle, index })),
  };
  return {
    value: (x) => Number(ask({ ask: "value", oracle, x })),
    gradient: (x) => vector(ask({ ask: "gradient", oracle, x })),
    random: () => ask({ ask: "random", oracle }),
    ...Object.fromEntries(has.map((name) => [name, all[name]])),
  };
}

const notePid = (pid) => appendFileSync("pids", `${pid}\n`);
const MISDEEDS = {
  die() {
    writeSync(2, "early words\nlast words\n");
    process.exit(3);
  },
  hang() {
    process.on("SIGTERM", () => {}).on("SIGINT", () => {});
    notePid(spawn(process.execPath, ["-e", "setTimeout(() => {}, 100_000)"], { stdio: "inherit" }).pid);
    writeSync(2, "about to hang\n");
    pause(100_000);
  },
  print: () => write("loss: 0.5\n"),
  log: () => send({ loss: 0.5 }),
  bare: () => write('{"result":{"x":[1,nan]}}\n'),
  pester(request) {
    for (;;) oracleOf(request.f).random();
  },
};

const descentToTheEnd = {
  solve(x0, f, { L, horizon }) {
    let x = x0;
    for (let t = 0; t < 10 * horizon; t++) x = f.gradient(x).map((slope, i) => x[i] - slope / L);
    return { x, converged: true };
  },
};

const served = process.argv.slice(2).map((argument) => {
  const [like, name = like] = argument.split(":");
  return { name, code: like === "solve" ? descentToTheEnd : builtIn(like), steps: 0 };
});
const SHAPES = ["method", "create", "solve", "schedule", "transform", "lineSearch"];
const instances = [];

function serve(request) {
  const { call, instance, hyper, known, sizes, shapes } = request;
  const subject = served[request.subject];
  const live = instances[instance];
  if (call === "hello") {
    const subjects = served.map(({ name, code }) => ({ name, shape: SHAPES.find((shape) => code[shape]) }));
    return { protocol: 1, subjects };
  }
  if (call === "solve") return subject.code.solve(vector(request.x0), oracleOf(request.f), known, hyper);
  if (call === "method")
    instances[instance] = subject.code.method(vector(request.x0), oracleOf(request.f), known, hyper);
  else if (SHAPES.includes(call)) instances[instance] = subject.code[call](hyper, sizes, shapes);
  if (call === "create") return { has: ["save", "load", "output"] };
  if (call === "step") {
    if (++subject.steps === 3) MISDEEDS[subject.name]?.(request);
    const x = vector(request.x);
    live.step(x, vector(request.g), Number(request.learningRate), oracleOf(request.f), request.tensors);
    return { x };
  }
  if (call === "output") return { x: request.x };
  if (call === "save") return { state: { ...live.save(), slotsInUse: instances.length } };
  if (call === "load") live.load(request.state);
  if (call === "next") return { x: live.next().value };
  if (call === "rate") return { learningRate: live(request.t, request.metric) };
  if (call === "apply") return { transformed: live(vector(request.g)) };
  if (call === "search") {
    return {
      step: live({ value: (a) => Number(ask({ ask: "value", a })), slope: (a) => Number(ask({ ask: "slope", a })) }),
    };
  }
  return {};
}

if (served.some(({ name }) => name in MISDEEDS)) notePid(process.pid);
for (;;) {
  const request = receive();
  try {
    send({ result: serve(request) });
  } catch (error) {
    send({ error: error.message });
  }
}
