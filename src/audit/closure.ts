// A training loop such as Lightning's takes each gradient inside the closure that it hands to `step`.
import { runOf, traceOf, withValues } from "../checks/contract/runs.js";
import { judgeOrCrash, skipped } from "../checks/property.js";
import { BACKWARD_KEY } from "../contract/library.js";
import { execute } from "../execute/execute.js";
import { planOf, type Scenario } from "../scenarios/recorded.js";
import { exceptionOf } from "./drive.js";
import { call, ruleScript } from "./script.js";
import { ON_SCENARIOS, trial } from "./trial.js";

/** What PyTorch says of `backward` on a loss that was computed under `no_grad`. */
const NO_GRAPH = /does not require grad/;
const STEP = "optimizer.step(lambda: sum(p.sum() for p in params).backward())";

export const closureHasGradients = trial<Scenario>({
  check: "setting",
  property: {
    ...ON_SCENARIOS,
    id: "closure",
    statement: "calls its closure with autograd on",
    applies: ({ library }) => library?.callsClosure === true,
    inputs: (subject, { seed }) => [runOf(subject, seed, { steps: 1 })],
    judge(subject, scenario) {
      const { crash } = judgeOrCrash(
        () => execute(subject, planOf(withValues(scenario, { [BACKWARD_KEY]: true }))) && {},
      );
      if (!crash) return {};
      // A rule that needs a closure may want only the loss from it, as one that takes no gradients does.
      const isOptional = subject.library?.drivers[0].step === "optimizer.step()" && traceOf(subject, scenario);
      if (!isOptional || !NO_GRAPH.test(crash.reason))
        return skipped(`It may want another kind of closure: ${exceptionOf(crash)}`);
      return { fault: ["It calls the closure under no_grad, so a closure that calls backward() throws."] };
    },
  },
  script(subject, scenario) {
    const drivers = [{ ...subject.library.drivers[0], step: STEP }];
    return ruleScript({ ...subject, library: { ...subject.library, drivers } }, scenario, [
      call(subject, scenario.hyper),
    ]);
  },
});
