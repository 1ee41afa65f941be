import { definitionOf } from "../algorithms/shared/definition.js";
import { OPTIONS } from "../algorithms/shared/options.js";
import { delayed, toggle, type Variant } from "../compare/variants.js";
import type { Subject, UpdateRule } from "../contract/subject.js";
import type { RecordedPlan } from "../execute/plan.js";
import { exercisedOptions } from "../scenarios/settings.js";
import type { ResolvedSubject } from "../subjects/resolved.js";

/** The same rule, with the arguments of each step rewritten. */
function withArguments(code: Subject, rewrite: (given: Parameters<UpdateRule["step"]>, rate: number) => void): Subject {
  return {
    name: code.name,
    create(hyper, sizes, shapes) {
      const rule = code.create?.(hyper, sizes, shapes);
      return {
        output: rule?.output,
        step(...given) {
          rewrite(given, hyper.learningRate);
          rule?.step(...given);
        },
      };
    },
  };
}

/** The algorithm's own common bugs, and those in how any code takes its arguments, each applied to a variant. */
export function commonBugsOf(subject: ResolvedSubject, variant: Variant, hyper: RecordedPlan["hyper"]): Variant[] {
  const { code, notes } = variant;
  const recoded = (changed: Subject, note: string): Variant => ({ ...variant, code: changed, notes: [...notes, note] });
  const bugs = (definitionOf(code)?.commonBugs ?? []).flatMap((option) => toggle(variant, option, hyper));
  for (const option of exercisedOptions(subject)) {
    bugs.push({ ...recoded(code, `ignoring ${option}`), options: { ...variant.options, ...OPTIONS[option].off } });
  }
  if (code.schedule) {
    const early: Subject = {
      name: code.name,
      schedule(settings) {
        const schedule = code.schedule?.(settings);
        return (t, metric) => schedule?.(t + 1, metric) as number;
      },
    };
    return [
      ...bugs,
      recoded(
        delayed(code, () => Number.NaN),
        "running one step late",
      ),
      recoded(early, "running one step early"),
    ];
  }
  if (!code.create) return bugs;
  const ignoring = (note: string, rewrite: Parameters<typeof withArguments>[1]): Variant =>
    recoded(withArguments(code, rewrite), note);
  return [
    ...bugs,
    ignoring("using hyper.learningRate in place of the rate that step is given", (given, rate) => {
      given[2] = rate;
    }),
    ignoring("ignoring each group's own settings", (given) => {
      given[4] = given[4]?.map(({ missing }) => ({ missing }));
    }),
    ignoring("treating a missing gradient as 0", (given) => {
      given[4] = given[4]?.map((tensor) => ({ hyper: tensor.hyper }));
    }),
  ];
}
