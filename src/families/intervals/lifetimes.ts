// The closed forms of the families for durations.

import { digammaGap, logGammaWeight } from "../../base/math/gamma";
import { findRoot } from "../../base/math/root";
import { LIFETIME_INTERVAL_KERNELS } from "../../wasm/side-modules";
import { type ClosedForm, NORMAL_FORM } from "./closed-form";

const toLogScale: ClosedForm["rescale"] = (instance, ends, span) =>
  instance.side(LIFETIME_INTERVAL_KERNELS).logEnds(ends, span);

/** The statistics are the time at risk, and no censored weight: every value is expected to end somewhere. */
export const EXPONENTIAL_FORM: ClosedForm = {
  statistics: 2,
  entry: (instance) => instance.side(LIFETIME_INTERVAL_KERNELS).exponentialIntervals,
  parameters: (values, at) => [values[at]],
  expected: (parameters, [hazard]) => [hazard / parameters[0]],
};

/** The statistics are those of common/log-scale.ts, with no censored rows. */
export const LOG_NORMAL_FORM: ClosedForm = {
  rescale: toLogScale,
  statistics: 9,
  entry: (instance) => NORMAL_FORM.entry(instance),
  parameters: (values, at) => [values[at], 1 / values[at + 1]],
  expected: (parameters, means) => [1, ...NORMAL_FORM.expected(parameters, means)],
};

/**
 * The Weibull has no sufficient statistics. The means of e^z and z·(1 − e^z) give its likelihood's gradient, so the
 * M-step is shown two equally likely values, z = centre ± reach, that have those means.
 */
export const WEIBULL_FORM: ClosedForm = {
  rescale: toLogScale,
  statistics: 9,
  entry: (instance) => instance.side(LIFETIME_INTERVAL_KERNELS).weibullIntervals,
  parameters: (values, at) => [Math.log(values[at + 1]), values[at]],
  expected(parameters, [given, score]) {
    const slope = parameters[1];
    const hazard = Math.max(given, 1e-100);
    const logCosh = (t: number): number => t + Math.log1p(Math.expm1(-2 * t) / 2);
    const centreAt = (t: number): number => Math.log(hazard) - logCosh(t);
    const shortfall = (t: number): number => score - (1 - hazard) * centreAt(t) + hazard * t * Math.tanh(t);
    const reach = shortfall(0) < 0 ? findRoot(shortfall, 0, 1 - 2 * shortfall(0)) : 0;
    const [centre, half, tilt] = [centreAt(reach) / slope, reach / slope, Math.tanh(reach)];
    const square = centre * centre + half * half;
    return [1, centre, square, hazard, hazard * (centre + half * tilt), hazard * (square + 2 * centre * half * tilt)];
  },
};

/** `narrow` chooses between the statistics of the gamma's two kernels. */
export function gammaForm(narrow: boolean): ClosedForm {
  return {
    rescale: toLogScale,
    statistics: 2,
    entry: (instance) => instance.side(LIFETIME_INTERVAL_KERNELS).gammaIntervals,
    parameters(values, at) {
      const shape = values[at];
      return [Math.log(shape / values[at + 1]), shape, logGammaWeight(shape, shape), -digammaGap(shape)];
    },
    expected: ([logMean], [excess, log]) => [Math.exp(logMean) * (1 + excess), narrow ? excess - log : logMean + log],
  };
}
