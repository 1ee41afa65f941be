export const quick = { only: ["baseline"] };

/** The subject, with its `step` called through `wrap`. */
export const altered = (subject, wrap) => ({
  ...subject,
  create(...args) {
    const rule = subject.create(...args);
    let t = 0;
    return { ...rule, step: (x, g, rate, f) => wrap(rule, { x, g, rate, f, t: ++t }) };
  },
});
export const scaledRate = (subject, factor) =>
  altered(subject, (rule, { x, g, rate, f }) => rule.step(x, g, factor * rate, f));
