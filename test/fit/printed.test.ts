import { Readable } from "node:stream";
import { describe, expect, test } from "vitest";
import { fitLog } from "../../src/fit/index.js";
import { readLog } from "../../src/fit/read/read-log.js";
import { inStepOrder } from "../../src/fit/steps.js";
import { describeDecay } from "../../src/report/decay-text.js";

const stream = (text, encoding = "utf8") => Readable.from([Buffer.from(text, encoding)]);
const STEPS = Array.from({ length: 40 }, (_, i) => i + 1);
const loss = (t) => (0.5 + 9 / t).toFixed(4);
/** `line` gets the step, the training loss and another number that falls as a loss does. */
const print = (line, steps = STEPS) => `${steps.map((t) => line(t, loss(t), (1.5 + 7 / t).toFixed(4))).join("\n")}\n`;
const [epoch, batch] = [(t) => Math.ceil(t / 10), (t) => ((t - 1) % 10) + 1];
const every = (n, t, text) => (t % n === 0 ? text : "");
const clock = (t) => `10:${10 + t}:07`;
const bar = (n, total, postfix = "") =>
  `\r${Math.round((100 * n) / total)}%|${"█".repeat((5 * n) / total).padEnd(5)}| ${n}/${total} [00:0${n % 9}<${n ? "00:03, 3.21" : "?, ?"}it/s${postfix}]`;
const keras = (n, total, y) =>
  `${"\b".repeat(60)}\r\x1b[1m${n}/${total}\x1b[0m \x1b[32m━━━━\x1b[0m \x1b[1m0s\x1b[0m ${n % 2 ? "3ms" : "657us"}/step - accuracy: 0.5 - loss: ${y}`;

async function expectLoss(text, options = {}, encoding = "utf8") {
  const { steps, values } = inStepOrder(await readLog(stream(text, encoding), options));
  expect([[...steps], [...values]]).toEqual([STEPS, STEPS.map((t) => Number(loss(t)))]);
}

const LINES = {
  "print(t, loss)": (t, y) => `${t} ${y}`,
  "a tensor": (t, y) => `${t} tensor(${y}, device='cuda:0', grad_fn=<MseLossBackward0>)`,
  "a tensor alone": (_, y) => `tensor(${y}, grad_fn=<NllLossBackward0>)`,
  "a TensorFlow tensor": (t, y) => `step ${t} loss tf.Tensor(${y}, shape=(), dtype=float32)`,
  "a JAX array": (t, y) => `(${t}, Array(${y}, dtype=float32))`,
  "a NumPy scalar": (t, y) => `{'step': ${t}, 'loss': np.float32(${y})}`,
  "a list": (t, y) => `[${t}, ${y}]`,
  "a bare step": (t, y) => `${t} loss: ${y}`,
  "a bare step and no colon": (t, y) => `${t} loss ${y} acc 0.9`,
  "an index after the name": (t, y) => `train loss ${t}: ${y}`,
  "short names": (t, y, v) => `ep${t} tr_loss ${y} va_loss ${v}`,
  hyphens: (t, y) => `step-${t} loss-${y}`,
  "a no-break space": (t, y) => `Loss${t === 1 ? "\u00a0" : " "}at step ${t}: ${y}`,
  "an identifier": (t, y) => `${(0xabcdef12 * t).toString(16)} step ${t} loss ${y}`,
  "a colon": (t, y) => `${t}: ${y}`,
  "an epoch and a bare number": (t, y) => `Epoch ${t}: ${y}`,
  "a glued counter": (t, y) => `Epoch${t} loss:${y}`,
  "loss at step": (t, y) => `Loss at step ${t}: ${y}`,
  "cost after iteration": (t, y) => `Cost after iteration ${t}: ${y}`,
  "loss after epochs": (t, y) => `Loss after ${t} epochs: ${y}`,
  "an indexed loss": (t, y) => `loss[${t}] = ${y}`,
  "a sentence": (t, y) => `After ${t} training steps, the loss on this batch is ${y}.`,
  "a number before its name": (t, y) => `${t} iterations, ${y} loss, 0.9 accuracy`,
  "a name and more words after the number": (t, y) => `${y} loss after ${t} steps, ${(0.7 * t).toFixed(1)}s`,
  "two names after their numbers": (t, y, v) => `${v} val loss at step ${t}, ${y} train loss (mean)`,
  "a duration after the word": (t, y, v) => `step ${t} computed loss in ${v}s, mse ${y}`,
  "a duration with a spaced unit": (t, y, v) => `${t} ${y} ${v} min`,
  "a unit's word as the next name": (t, y, v) => `step ${t} loss ${y} min ${v}`,
  "the Keras guide": (t, y) => `Training loss (for one batch) at step ${t}: ${y}\nSeen so far: ${64 * t} samples`,
  "train and val": (t, y, v) => `Epoch ${t} | Train: loss ${y} acc 0.9 | Val: loss ${v} acc 0.8`,
  "val first": (t, y, v) => `epoch=${t} val_loss=${v} loss=${y}`,
  "phases in brackets": (t, y, v) => `epoch ${t} loss (val): ${v} loss (train): ${y}`,
  "phases after the number": (t, y, v) => `epoch ${t} loss ${y} (train)\nepoch ${t} loss ${v} (val)`,
  "phases alone": (t, y, v) => `Epoch ${t}: train ${y}, val ${v}`,
  "a phase as a field": (t, y, v) => `epoch=${t} phase=train loss=${y}\nepoch=${t} phase=val loss=${v}`,
  "a pair": (t, y, v) => `epoch ${t} train/val loss: ${y}/${v}`,
  "nested dictionaries": (t, y, v) => `{'epoch': ${t}, 'train': {'loss': ${y}}, 'val': {'loss': ${v}}}`,
  "phases on their own lines": (t, y, v) =>
    `Epoch ${t}/40\n-----\ntrain Loss: ${y} Acc: 0.7\nval Loss: ${v} Acc: 0.9\n`,
  "phases as headings": (t, y, v) => `Epoch ${t}\nTraining...\n  Loss: ${y}\nRunning Validation...\n  Loss: ${v}`,
  "the best so far": (t, y) => `Epoch ${t}: loss ${y} (best loss 0.1000 at epoch 3)`,
  "a remark on some lines": (t, y) => `Epoch ${t} ${every(3, t, "(new best) ")}loss ${y}`,
  "a remark on most lines, from the first": (t, y, v) =>
    `${t % 9 ? "New best! " : ""}Epoch ${t} loss ${y} val loss ${v}`,
  "a validation between the steps": (t, y, v) => `step ${t} loss ${y}${every(4, t, `\nstep ${t + 1} val loss ${v}`)}`,
  "a result in other words": (t, y) =>
    `iterations: ${t}, training error: ${y}${every(40, t, `\n{ error: ${y}, iterations: 40 }`)}`,
  "a level that varies": (t, y) => `${t % 3 ? "INFO" : "WARNING"} Epoch ${t} loss ${y}`,
  "one remark or another": (t, y) => `Epoch ${t} ${t % 3 ? "(no improvement)" : "(improved)"} loss ${y}`,
  "a remark under a heading": (t, y) => `Epoch ${t}\n${every(3, t, "(new best) ")}loss ${y}`,
  "another loss at some steps": (t, y, v) => `step ${t} loss ${y}${every(4, t, `\nstep ${t + 1} aux loss ${v}`)}`,
  underscores: (t, y) => `step_${t}_loss_${y}`,
  "a loss in a file's name": (t, y, v) => `epoch ${t} mse ${y}\nSaved model_loss_${v}.pt`,
  "a message in a record": (t, y) => JSON.stringify({ level: 30, time: 1.7e12 + t, msg: `epoch ${t} loss ${y}` }),
  "a cost called J": (t, y, v) => `it=${t} J=${y} |grad|=${v}`,
  "a checkpoint message": (t, y) => `Epoch ${t} loss ${y}${every(3, t, `\nSaved model at epoch ${t} with loss ${y}`)}`,
  "a mark on some lines": (t, y, v) => `Epoch ${t} loss ${y}${every(2, t, ` val_loss ${v} *`)}`,
  "a total and its parts": (t, y, v) => `step ${t} recon loss: ${v} kl loss: 0.5 total loss: ${y}`,
  "a count of right answers": (t, y) => `Epoch ${t} loss ${y} acc 0.9 (${900 + 2 * t}/1000)`,
  ranks: (t, y, v) => `[rank 0] step ${t} loss ${y}\n[rank 1] step ${t} loss ${v}`,
  "torchrun's ranks": (t, y, v) => `[rank0]: step ${t} loss ${y}\n[rank1]: step ${t} loss ${v}`,
  "each line twice": (t, y) => `epoch ${t} loss ${y}\nepoch ${t} loss ${y}`,
  "Python's logging": (t, y) =>
    `2024-03-0${1 + (t >> 4)} ${clock(t)},123 - train.py:42 - INFO - Epoch ${t}/40 - loss: ${y}`,
  "two log handlers": (t, y) => `INFO:root:epoch ${t} loss ${y}\n${clock(t)} epoch ${t} loss ${y}`,
  ctime: (t, y) => `${t > 20 ? "Tue Feb  1" : "Mon Jan 31"} ${clock(t)} 2022 iter ${t} loss ${y}`,
  "a time and bare numbers": (t, y) => `2024-03-01T${clock(t)}.123Z ${t} ${y}`,
  colours: (t, y) => `\x1b[32mstep\x1b[0m \x1b[1;36m${t}\x1b[0m loss=\x1b[31m${y}\x1b[0m`,
  tabs: (t, y) => `Epoch\t${t}\tLoss\t${y}`,
  "a decimal comma": (t, y) => `Epoche ${t}: loss ${y.replace(".", ",")}`,
  Chinese: (t, y) => `训练次数：${t}，Loss：${y}`,
  "a time cost": (t, y) => `epoch ${t}, time cost ${3 + (t % 3) / 7}, loss ${y}`,
  "a step size": (t, y) => `iter ${t}  f = ${y}  step = ${1 / (1 + (t % 3))}  |g| = ${1 / t}`,
  "PyTorch's MNIST": (t, y, v) =>
    `Train Epoch: ${epoch(t)} [${batch(t)}/10 (${10 * batch(t)}%)]\tLoss: ${y}${every(10, t, `\n\nTest set: Average loss: ${v}, Accuracy: 98/100 (98%)\n`)}`,
  "PyTorch's quickstart": (t, y, v) =>
    `${every(10, t + 9, `Epoch ${epoch(t)}\n-----\n`)}loss: ${y}  [ ${batch(t)}/   10]${every(10, t, `\nTest Error: \n Accuracy: 45.1%, Avg loss: ${v} \n`)}`,
  timm: (t, y, v) =>
    `Train: ${epoch(t)} [  ${batch(t)}/10 ( 4%)]  Loss: ${y} (${v})  Time: 0.5s,  512.1/s  (0.6s,  500.0/s)  LR: 1.000e-02  Data: 0.01 (0.02)\nTest: [   0/48]  Time: 1.1 (1.1)  Loss:  ${v} (${v})  Acc@1: 70.1 (70.2)`,
  torchvision: (t, y, v) =>
    `Epoch: [${epoch(t)}]  [${batch(t)}/10]  eta: 0:00:25  lr: 0.001  loss: ${y} (${v})  loss_mask: ${v} (${v})  time: 4.1  max mem: 2547`,
  nanoGPT: (t, y, v) =>
    `${every(4, t, `step ${t}: train loss ${v}, val loss ${v}\n`)}iter ${t}: loss ${y}, time 25.11ms, mfu 10.81%`,
  "Hugging Face": (t, y, v) =>
    `${bar(t, 40)}\r   \r{'loss': ${y}, 'grad_norm': 1.2, 'learning_rate': 5e-05, 'epoch': ${(t / 900).toFixed(2)}}${every(4, t, `\n{'eval_loss': ${v}, 'epoch': 0.1}`)}`,
  fairseq: (t, y, v) =>
    `2022-08-03 ${clock(t)} | INFO | train_inner | epoch 00${epoch(t)}:    ${batch(t)} / 10 loss=${y}, nll_loss=${v}, ppl=4.3, num_updates=${t}, lr=0.0004, loss_scale=2${every(4, t, `\n2022-08-03 ${clock(t)} | INFO | valid | epoch 001 | valid on 'valid' subset | loss ${v} | num_updates ${t}`)}`,
  Megatron: (t, y, v) =>
    ` [2024-03-01 ${clock(t)}] iteration       ${t}/      40 | consumed samples: ${64 * t} | elapsed time per iteration (ms): 512.3 | learning rate: 1.5E-04 | global batch size:    64 | lm loss: ${y}E+00 | loss scale: 1.0 | grad norm: 1.2 | number of skipped iterations:   0 | number of nan iterations:   0 |${every(4, t, `\n validation loss at iteration ${t} | lm loss value: ${v}E+00 | lm loss PPL: 3.1E+01 |`)}`,
  MMEngine: (t, y, v) =>
    `03/01 ${clock(t)} - mmengine - INFO - Epoch(train)  [${epoch(t)}][ ${batch(t)}/10]  lr: 2.0000e-02  eta: ${t < 15 ? "1 day, " : ""}2:03:04  time: 0.3  data_time: 0.01  memory: 3000  loss: ${y}  loss_cls: ${v}  acc: 90.1`,
  detectron2: (t, y, v) =>
    `[03/01 ${clock(t)} d2.utils.events]:  eta: ${t < 15 ? "1 day, " : ""}2:03:04  iter: ${t}  total_loss: ${y}  loss_cls: ${v}  time: 0.4  lr: 0.02  max_mem: 2000M`,
  Caffe: (t, y, v) =>
    `I0102 ${clock(t)}.1001  1234 solver.cpp:222] Iteration ${t} (2.1 iter/s, 9.5s/20 iters), loss = ${y}\nI0102 ${clock(t)}.1002  1234 solver.cpp:238]     Train net output #0: loss = ${y} (* 1 = ${y} loss)${every(4, t, `\nI0102 ${clock(t)}.1003  1234 solver.cpp:359]     Test net output #0: loss = ${v} (* 1 = ${v} loss)`)}`,
  XGBoost: (t, y, v) => `[${t}]\ttrain-rmse:${y}\teval-rmse:${v}`,
  LightGBM: (t, y, v) => `[${t}]\ttraining's binary_logloss: ${y}\tvalid_1's binary_logloss: ${v}`,
  CatBoost: (t, y, v) => `${t}:\tlearn: ${y}\ttest: ${v}\tbest: ${v} (${t})\ttotal: ${50 * t}ms\tremaining: 1.2s`,
  "scikit-learn's MLP": (t, y) => `Iteration ${t}, loss = ${y}\nValidation score: ${1 - 1 / t}`,
  "scikit-learn's SGD": (t, y) =>
    `-- Epoch ${t}\nNorm: 3.1, NNZs: 20, Bias: 0.1, T: ${100 * t}, Avg. loss: ${y}\nTotal training time: 0.01 seconds.`,
  "L-BFGS-B": (t, y, v) => `At iterate   ${t}    f=  ${y}D+00    |proj g|=  ${v}D-01\n`,
  Flux: (t, y) => `┌ Info: Training\n│   epoch = ${t}\n└   loss = ${y}f0`,
  "Julia's @show": (t, y) => `(epoch, loss) = (${t}, ${y}f0)`,
  "Stable Baselines": (t, y) =>
    `-------------\n| time/        |      |\n|    iterations | ${t} |\n| train/   |     |\n|    loss   | ${y} |`,
  "Keras 2": (t, y, v) =>
    `Epoch ${t}/40\n\r1/8 [==>.........] - ETA: 0s - loss: ${v}\b\b\b\r8/8 [============] - 0s 2ms/step - loss: ${y} - val_loss: ${v}`,
  "Keras 3, then an evaluation": (t, y, v) =>
    `Epoch ${t}/40\n${keras(1, 8, v)}${keras(5, 8, v)}${keras(8, 8, y)} - val_loss: ${v}${every(40, t, `\n${STEPS.map((n) => keras(n, 40, 1 + 1 / n)).join("")}`)}`,
  "Keras with one line an epoch": (t, y, v) => `Epoch ${t}/40\n8/8 - 0s - 3ms/step - loss: ${y} - val_loss: ${v}`,
  "a bar for each epoch": (t, y, v) =>
    [bar(0, 2), bar(1, 2, `, loss=${v}`), bar(2, 2, `, loss=${y}`)].join("").replaceAll("\r", `\rEpoch ${t}: `),
  "lines printed over a bar": (t, y) => `${bar(t - 1, 40)}Epoch ${t} loss ${y}`,
  "a table's rows beside a bar": (t, y, v) =>
    `\n      Epoch    GPU_mem   box_loss  Instances\n\r   ${t}/40   2.5G   ${v}   45: ${bar(1, 2).slice(1)}\r   ${t}/40   2.5G   ${y}   45: ${bar(2, 2).slice(1)}\n   all  128  0.61`,
};

const TABLES = {
  Ipopt: [
    "iter    objective    inf_pr lg(mu) alpha_pr  ls",
    (t, y) => `  ${t}${every(7, t, "r")}  ${y}e+00 1.0e+00  -  1.00e+00h  1`,
  ],
  "gradient boosting": [
    "      Iter       Train Loss   Remaining Time ",
    (t, y) => `   ${t}     ${y}      0.${99 - t}s`,
  ],
  least_squares: [
    "   Iteration     Total nfev        Cost      Cost reduction    Step norm",
    (t, y, v) => `  ${t}   ${t + 1}   ${y}  ${t > 1 ? `${v}  ${v}` : ""}`,
  ],
  "a pandas frame": ["    accuracy    loss  val loss", (t, y, v) => `${`${t}`.padEnd(2)}       0.5  ${y}    ${v}`],
  "a table drawn with lines": [
    "┌───┬───┐\n│ (index) │ epoch │ loss │ acc │\n├───┼───┤",
    (t, y, v) => `│ ${t - 1} │ ${t} │ '${y}' │ ${v} │`,
  ],
  "names of two words": ["Epoch Val Loss Train Loss", (t, y, v) => `${t} ${v} ${y}`],
  fastai: ["epoch     train_loss  valid_loss  accuracy  time", (t, y, v) => `${t}    ${y}    ${v}    0.8    00:12`],
  "a message among the rows": ["step loss lr", (t, y) => `${every(20, t, "now reducing rate\n")}${t} ${y} 0.1`],
  "a long preamble": [
    "  (layer): Linear(in_features=768, out_features=768)\n".repeat(4000),
    (t, y) => `step ${t} loss ${y}`,
  ],
  "a dump of weights": [`w = [${Array.from({ length: 500 }, (_, i) => 1 / (i + 2))}]`, (t, y) => `step ${t} loss ${y}`],
  "settings as JSON": ['{\n  "lr": 0.1,\n  "epochs": 40\n}', (t, y) => `epoch ${t} loss ${y}`],
  "a sentence above bare numbers": ["Starting training", (t, y) => `${t} ${y}`],
  "a row of units": ["step,loss,time\n-,-,s", (t, y) => `${t},${y},0.1`],
  "pandas's name for a column": ["My run\n0", (_, y) => y],
  "a run's name that has a rate in it": [
    '"Step","adamw_lr_3e-4 - train/loss","adamw_lr_3e-4 - train/loss__MIN"',
    (t, y) => `"${t}","${y}","${y}"`,
  ],
  "a column for each phase": ["epoch,val_loss,train_loss", (t, y, v) => `${t},${v},${y}`],
  "a row for each phase": ["step,split,loss", (t, y, v) => `${t},val,${v}\n${t},train,${y}`],
  "a row for each tag": ["step,tag,value", (t, y, v) => `${t},train/loss,${y}\n${t},val/loss,${v}\n${t},lr,0.1`],
};

describe("the training loss is taken from", () => {
  test.each(Object.entries(LINES))("%s", (_, line) => expectLoss(print(line)));
  test.each(Object.entries(TABLES))("%s", (_, [header, line]) => expectLoss(`${header}\n${print(line)}`));

  test("a list or an array, printed whole", async () => {
    await expectLoss(`losses: [${STEPS.map((t) => `np.float64(${loss(t)})`).join(", ")}]\n`);
    await expectLoss(`[${STEPS.map((t) => loss(t) + (t % 9 ? " " : "\n ")).join("")}]\n`);
  });

  test("a dictionary of lists, printed whole", () =>
    expectLoss(
      `Done.\n{'acc': [${STEPS.map((t) => 1 - 1 / t).join(", ")}], 'loss': [${STEPS.map(loss).join(", ")}]}\n`,
    ));

  test("a list of dictionaries or tuples, printed whole", async () => {
    await expectLoss(`[${STEPS.map((t) => `{'step': ${t}, 'loss': ${loss(t)}}`).join(", ")}]\n`);
    await expectLoss(`[${STEPS.map((t) => `(${t}, ${loss(t)})`).join(", ")}]\n`);
  });

  test("PowerShell's UTF-16, and text with other line ends", async () => {
    const text = print(LINES["Keras 3, then an evaluation"]);
    await expectLoss(`\ufeff${text.replace(/\r|\n/g, "\r\n")}`, {}, "utf16le");
    await expectLoss(text.replaceAll("\n", "\r"));
  });

  test.each([
    ["whose count keeps up", (t) => t],
    ["whose count lags", (t) => 20 * Math.floor(t / 20)],
  ])("one bar %s", async (_, count) => {
    const frames = STEPS.map(
      (t) =>
        bar(count(t - 1), 40, `, loss=${loss(t)}`) +
        (count(t) > count(t - 1) ? bar(count(t), 40, `, loss=${loss(t)}`) : ""),
    );
    const { values } = await readLog(
      stream(`${bar(0, 40)}${frames.join("")}${bar(40, 40, `, loss=${loss(40)}`)}\n`),
      {},
    );
    expect([...values]).toEqual(STEPS.map((t) => Number(loss(t))));
  });
});

test("generated text between the losses is passed over, however much it varies", () => {
  const text = (t) => Array.from({ length: 150 }, (_, i) => `word${t}x${i} ${"and 5 ".repeat(1 + (i % 3))}`).join("\n");
  return expectLoss(print((t, y) => `step ${t} loss ${y}\n${text(t)}`));
});

test("fractions of an epoch are steps", async () => {
  const log = await readLog(stream(print((t, y) => `{'loss': '${y}', 'epoch': '${t / 20}'}`)), {});
  expect([...log.steps]).toEqual(STEPS.map((t) => t / 20));
});

test("thousands separators are read in losses and in steps", async () => {
  const log = await readLog(
    stream(
      print((t) => `Step ${(500 * t).toLocaleString("en-US")}/20,000 | loss: ${(1000.5 + t).toLocaleString("en-US")}`),
    ),
    {},
  );
  expect([log.steps[39], log.values[39]]).toEqual([20_000, 1040.5]);
});

test.each([
  ["two losses", print((t, y, v) => `step ${t} recon loss: ${y} kl loss: ${v}`)],
  ["two optimizers", print((t, y, v) => `adam | step ${t} | loss ${y}\nsgd | step ${t} | loss ${v}`)],
  [
    "one optimizer after another",
    print((t, y) => `adam: step ${t} loss ${y}`) + print((t, _, v) => `sgd: step ${t} loss ${v}`, STEPS.slice(0, 12)),
  ],
  ["two bare numbers", print((t, y, v) => `${t} ${y} ${v}`)],
  ["two runs of different lengths", `Step,a - loss,b - loss\n${print((t, y, v) => `${t},${y},${t < 12 ? v : ""}`)}`],
])("%s are listed, and --column takes each", async (_, text) => {
  const { message } = await fitLog(stream(text)).catch((error) => error);
  const names = [...message.matchAll(/^ {2}"(.*?)": /gm)].map(([, name]) => name);
  const fits = await Promise.all(names.map((column) => fitLog(stream(text), { column })));
  expect(fits.map(({ floor }) => floor.toFixed(1))).toEqual(["0.5", "1.5"]);
});

test("a second run is not taken for a resumed one", async () => {
  const text = print((t, _, v) => `epoch ${t} loss ${v}`, STEPS.slice(0, 12)) + print((t, y) => `epoch ${t} loss ${y}`);
  await expect(fitLog(stream(text))).rejects.toThrow(/2 runs.*--where run=1/);
  expect(await fitLog(stream(text), { where: { run: "2" } })).toMatchObject({
    points: 40,
    floor: expect.closeTo(0.5, 2),
  });
});

test("a resumed epoch replaces the one that was cut short", () => {
  const line = (t, y) => `Epoch ${epoch(t)} batch ${batch(t)} loss ${y}`;
  return expectLoss(print((t, y) => line(t, t > 10 ? 9 : y), STEPS.slice(0, 25)) + print(line, STEPS.slice(10)));
});

test("a training loss that is too short is not replaced by another series", async () => {
  const text = print((t, y, v) => `step ${t} grad ${v}${every(8, t, `\nepoch ${t / 8} loss ${y}`)}`);
  await expect(fitLog(stream(text))).rejects.toThrow(/Too few points.*"loss"/);
});

test("a line is shown with what was taken from it", async () => {
  const fit = await fitLog(stream(print(LINES["train and val"])), { column: "val loss" });
  expect(describeDecay(fit)).toContain(
    "Took 8.5 at step 1 from: Epoch 1 | Train: loss 9.5000 acc 0.9 | Val: loss 8.5000",
  );
});

test("the line shown for a long bar is the end of its first pass", async () => {
  const frames = Array.from({ length: 131 }, (_, n) => n + 1);
  const text = print((t, y) => `Epoch ${t}/40\n${frames.map((n) => keras(n, 131, n < 131 ? 99 : y)).join("")}`);
  const { sample } = await readLog(stream(text), {});
  expect(sample).toEqual({ line: expect.stringContaining("131/131"), value: 9.5, step: 1 });
});
