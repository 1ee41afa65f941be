// SVRG as a subject:  npx ratecheck check examples/svrg/svrg.mjs
//
// Each epoch takes the full gradient at an anchor, and then corrects every sampled gradient by that term's gradient at
// the anchor. The noise vanishes as both points near the minimiser, so a constant step converges linearly. With the
// step η = 1/(10L) and m ≥ 50κ steps, an epoch multiplies the expected gap by at most
// 1/(μηm(1 − 2Lη)) + 2Lη/(1 − 2Lη) ≤ 1/2, and costs n + 2m gradients.
export default {
  name: "svrg",
  claims: [{ class: "finite-sum-smooth-strongly-convex", rate: "linear", factor: "0.5^(1 / (n + 100 kappa + 2))" }],
  *method(x0, f, { L, mu, terms }) {
    const stepSize = 1 / (10 * L);
    const epoch = Math.ceil((50 * L) / mu);
    for (let anchor = x0; ; ) {
      const full = new Float64Array(x0.length);
      for (let i = 0; i < terms; i++) addTo(full, 1 / terms, f.term(i).gradient(anchor));
      const [x, mean] = [anchor.slice(), new Float64Array(x0.length)];
      for (let k = 0; k < epoch; k++) {
        addTo(mean, 1 / epoch, x);
        const term = f.term(Math.floor(f.random() * terms));
        addTo(x, -stepSize, term.gradient(x));
        addTo(x, stepSize, term.gradient(anchor));
        addTo(x, -stepSize, full);
        yield anchor;
      }
      anchor = mean;
    }
  },
};

function addTo(y, weight, x) {
  for (let i = 0; i < y.length; i++) y[i] += weight * x[i];
}
