type Range = [least: number, greatest: number];

/**
 * Liapis 2024, Tables B1 to B4: test accuracy and training seconds, at two learning rates. The tables' means are left
 * out, since four of them are not the means of their rows.
 */
export const PUBLISHED = new Map<string, Record<"a" | "b", { accuracy: Range; seconds: Range }>>(
  (
    [
      ["sgd", 0.5588, 0.7647, 43.59, 46.79, 0.4576, 0.832, 1301, 3034],
      ["momentum", 0.7752, 0.7813, 50.11, 51.92, 0.8371, 0.8874, 3805, 3815],
      ["nesterov-momentum", 0.7703, 0.7869, 40.27, 50.28, 0.865, 0.883, 3810, 3817],
      ["adagrad", 0.6151, 0.7634, 41.13, 49.69, 0.4705, 0.8332, 963, 2472],
      ["adadelta", 0.5483, 0.7766, 43.22, 51.56, 0.4327, 0.8355, 962, 3111],
      ["rmsprop", 0.5345, 0.7726, 43.59, 49.66, 0.8266, 0.8884, 2993, 3560],
      ["adam", 0.6349, 0.7837, 44.61, 51.49, 0.8419, 0.8952, 2585, 3190],
      ["nadam", 0.6076, 0.7805, 50.08, 52.11, 0.8309, 0.8971, 2664, 3192],
    ] as const
  ).map(([name, ...n]) => [
    name,
    { a: { accuracy: [n[0], n[1]], seconds: [n[2], n[3]] }, b: { accuracy: [n[4], n[5]], seconds: [n[6], n[7]] } },
  ]),
);
