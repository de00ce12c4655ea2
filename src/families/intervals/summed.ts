// The forms of the families whose intervals are summed by quadrature, in assembly/intervals/beta.ts and counts.ts.

import { logGammaWeight } from "../../base/math/gamma";
import { QUADRATURE_INTERVAL_KERNELS } from "../../wasm/side-modules";
import type { ClosedForm } from "./closed-form";

/** The two shapes, the mode of the log-odds, and their log-density there. */
function logOddsOf(a: number, b: number): number[] {
  return [a, b, Math.log(a / b), logGammaWeight(a, a) + logGammaWeight(b, b) - logGammaWeight(a + b, a + b)];
}

export const BETA_FORM: ClosedForm = {
  statistics: 3,
  means: 3,
  entry: (instance) => instance.side(QUADRATURE_INTERVAL_KERNELS).betaIntervals,
  parameters: (values, at) => logOddsOf(values[at], values[at + 1]),
  expected: ([a, b], [x, logX, logRest]) => [x, logX - Math.log1p(b / a), logRest - Math.log1p(a / b)],
};

/** The statistics are those of student/kernel.ts: every component's two moments, and then each one's four sums. */
export const STUDENT_FORM: ClosedForm = {
  statistics: 6,
  means: 5,
  entry: (instance) => instance.side(QUADRATURE_INTERVAL_KERNELS).studentIntervals,
  parameters(values, at) {
    const nu = values[at + 2];
    return [...logOddsOf(nu / 2, nu / 2), values[at], 1 / Math.sqrt(values[at + 1] * nu)];
  },
  expected: ({ 5: slope }, [first, near, far, ...rest]) => [first / slope, far / slope ** 2, near, far, ...rest],
  place: (j, s, k) => (s < 2 ? 2 * j + s : 2 * k + 4 * j + s - 2),
};

export const POISSON_FORM: ClosedForm = {
  statistics: 1,
  means: 1,
  entry: (instance) => instance.side(QUADRATURE_INTERVAL_KERNELS).poissonIntervals,
  parameters: (values, at) => [0, values[at] > 0 ? Infinity : 0, Math.floor(values[at]), 0, values[at], 0],
  expected: (_, means) => means,
};

/** A Poisson cut off at 1, with the odds for its rate. */
export const BERNOULLI_FORM: ClosedForm = {
  statistics: 1,
  means: 1,
  entry: (instance) => POISSON_FORM.entry(instance),
  parameters(values, at) {
    const p = values[at];
    return p === 1
      ? [1, 1, 1, 0, 1, 1]
      : [0, Math.ceil(p), Math.round(p), 0, p / (1 - p), p / (1 - p) + Math.log1p(-p)];
  },
  expected: (_, means) => means,
};
