import { type Expression, formOf, Program, ZERO } from "../../../math/program.js";
import type { Row } from "../../../math/rows.js";
import { norm, type Vector } from "../../../math/vector.js";
import { DISTANCE } from "../../../problems/parts/question.js";
import type { Setting } from "../../../problems/parts/setting.js";
import type { Link, Links } from "../../potential/links.js";
import { Span } from "../../system/span.js";
import { Unprovable } from "../../unprovable.js";
import type { Quadratic } from "../quadratic.js";
import { writer } from "../write.js";
import { IN_SPAN, rowsOf, type Seen, type Stage, type Stages, vectorsOf } from "./stages.js";

const FORGOTTEN_VALUE = "the measure uses a value from long before";

/** A few samples of a run, with the inequalities of their classes, in a basis of the vectors that they involve. */
class Window {
  readonly program: Program;
  private readonly run: Stages;
  private readonly span = new Span();
  private readonly values: Expression[][];

  constructor({ terms }: Setting, run: Stages, basis: Vector[], seen: Seen[]) {
    this.run = run;
    for (const row of basis) this.span.add(row, 8 * IN_SPAN * Math.max(1, norm(row)));
    this.program = new Program(this.span.members.length);
    this.values = terms.map((term, i) => {
      const own = seen.filter((sample) => sample.term === i);
      const local = own.map(({ name, x, g = [] }) => ({
        name,
        x: this.local(run.padded(x)),
        g: this.local(run.padded(g)),
      }));
      const values = term.class.conditions(this.program, local, run.samples.constants[i], []);
      return Object.assign([], Object.fromEntries(own.map(({ index }, k) => [index, values[k]])));
    });
    if (this.program.inequalities.some(({ limit }) => limit.length > 0))
      throw new Unprovable("a class has a limit on size");
  }

  write({ products, values, constant }: Quadratic): Expression {
    if (values.some(([, term, i]) => !this.values[term][i])) throw new Unprovable(FORGOTTEN_VALUE);
    const local = products.map(
      ([weight, u, v]) => [weight, this.local(this.run.padded(u)), this.local(this.run.padded(v))] as const,
    );
    return writer(this.program, this.values)({ products: local, values, constant });
  }

  /** The terms of a stage's potential: the inner products of its state, packed, and then its samples' values. */
  termsOf({ state, remembered }: Stage): Expression[] {
    const vectors = state.map((row) => this.program.vector(formOf(this.local(row))));
    const products = vectors.flatMap((a, p) =>
      vectors.slice(0, p + 1).map((b): Expression => ({ products: [[1, a, ZERO, b, ZERO]], values: [] })),
    );
    const valued = remembered.filter(({ term }) => this.values[term].some(Boolean));
    if (valued.some(({ term, index }) => !this.values[term][index])) throw new Unprovable(FORGOTTEN_VALUE);
    return [...products, ...valued.map(({ term, index }) => this.values[term][index])];
  }

  private local(row: Vector): Row {
    const { weights, distance } = this.span.fit(row);
    if (distance <= 16 * IN_SPAN * Math.max(1, norm(row))) return weights;
    throw new Unprovable("the method could not be matched, to within rounding, by a rule with a short memory");
  }
}

/** The links of a chain of potentials over the stages of a run. */
export function linksOfStages(setting: Setting, run: Stages): Links {
  const { question, scope } = setting;
  const { stages, start, padded } = run;
  const stateOf = (s: number): Vector[] => stages[s].state;
  const link = ({ program }: Window, before: Expression[], after: Expression[]): Link => ({
    program,
    before,
    after,
    pools: [],
  });
  const mu = typeof scope.mu === "number" ? scope.mu / setting.unit : 0;
  return {
    lead: 0,
    accumulates: false,
    isGeometric: mu > 0 || "rho" in scope,
    start() {
      const { added } = stages[0];
      const window = new Window(
        setting,
        run,
        [...stateOf(0), ...[...rowsOf(start), ...vectorsOf(added)].map(padded)],
        added,
      );
      window.program.require("start", window.write(start), [scope.R ** 2]);
      return link(window, [], window.termsOf(stages[0]));
    },
    step(s) {
      const [{ remembered }, { added }] = [stages[s], stages[s + 1]];
      const basis = [...stateOf(s), ...vectorsOf(added).map(padded), ...stateOf(s + 1)];
      const window = new Window(setting, run, basis, [...remembered, ...added]);
      return link(window, window.termsOf(stages[s]), window.termsOf(stages[s + 1]));
    },
    measure(s) {
      const { remembered, measure } = stages[s];
      if (!measure) throw new Unprovable("it bounds a step that has no measure");
      const window = new Window(setting, run, stateOf(s), remembered);
      return link(window, window.termsOf(stages[s]), [window.write(measure)]);
    },
    measureFactor: () => 1,
    sizes: (_, exponent) => ({
      position: question.measure === DISTANCE ? 1 : Math.max(1, Math.min(2 ** exponent, 1 / mu)),
      value: 1,
      pool: 1,
    }),
  };
}
