// TensorFlow.js's momentum optimizer, unmodified, as a subject:
//   ratecheck worst-case examples/worst-case/tfjs-momentum.mjs --class smooth-convex --steps 10
import "@tensorflow/tfjs-backend-cpu";
import * as tf from "@tensorflow/tfjs-core";

// Debug mode warns about things that do not matter here.
tf.enableProdMode();
await tf.setBackend("cpu");

export default {
  name: "tfjs-momentum",
  hyper: { learningRate: "0.1 / L", momentum: 0.9 },
  *method(x0, f, _known, { learningRate, momentum }) {
    const optimizer = tf.train.momentum(learningRate, momentum);
    const x = tf.tidy(() => tf.variable(tf.tensor1d(Array.from(x0))));
    try {
      for (;;) {
        tf.tidy(() => optimizer.applyGradients({ [x.name]: tf.tensor1d(Array.from(f.gradient(x.dataSync()))) }));
        yield x.dataSync();
      }
    } finally {
      optimizer.dispose();
      x.dispose();
    }
  },
};
