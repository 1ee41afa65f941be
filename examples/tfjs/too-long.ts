// A step of 2.1/L is past the limit of 2/L:  npx ratecheck check examples/tfjs/too-long.ts
import type { Subject } from "ratecheck";
import { sgd } from "./optimizers.js";

export default {
  name: "tf.train.sgd-too-long",
  hyper: { learningRate: "2.1 / L" },
  claims: [{ class: "smooth-convex", bound: "L R^2 / (4 t + 2)" }],
  create: sgd.create,
} satisfies Subject;
