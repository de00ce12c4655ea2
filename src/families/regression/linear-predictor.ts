// What a regression and the logit of the weights share: a linear predictor, fitted by one Newton step per EM iteration
// (Lange's EM gradient algorithm, 1995).
//
// A component's numbers begin with an intercept and p coefficients, and end with hidden ones: each predictor's standard
// deviation, then each one's centre. Sums are taken about the centres, so that predictors far from 0, such as dates, keep their digits.

import { MixtureError, type Warning } from "../../base/errors";
import { solveCholesky, triangle } from "../../base/math/cholesky";
import { range, zeros } from "../../base/math/vector";
import type { Constraints } from "../../contract/m-step";
import { type Components, offsetOf } from "../../contract/model";
import type { Parameter } from "../../contract/schema";
import { listShape, type Shape } from "../../contract/shapes";
import type { Profile } from "../../data/profile";
import { cholesky, type PivotRule } from "../../wasm/cholesky";
import { COLUMN, type Tile } from "../../wasm/layout";

/** A predictor with less than this share of its variance to itself is determined by the earlier ones. */
const COLLINEAR = 1e-11;
/** In the linear predictor: a change between the quartiles, and between neighbouring values, that only separation gives. */
const SEPARATING = { betweenQuartiles: 30, perStep: 10 };

export interface LinearPredictor {
  readonly intercept: number;
  /** One per predictor. */
  readonly coefficients: readonly number[];
}

/** An empty list, for a regression on no predictors. */
const NONE: Shape = { size: () => 0, pack() {}, unpack: () => [] };

export function linearParameters(p: number): Record<keyof LinearPredictor, Parameter> {
  return { intercept: { domain: "real" }, coefficients: { domain: "real", shape: p > 0 ? listShape(() => p) : NONE } };
}

/** Where the centres lie: those of component 0 serve all. */
export function centresOf(components: Components, p: number): number {
  return offsetOf(components, 1) - p;
}

/** Component j's linear predictor. */
export function predict(components: Components, j: number, p: number, predictor: (a: number) => number): number {
  const at = offsetOf(components, j);
  let eta = components.values[at];
  for (let a = 0; a < p; a++) eta += components.values[at + 1 + a] * predictor(a);
  return eta;
}

export function atCentre(components: Components, j: number, p: number): number {
  return predict(components, j, p, (a) => components.values[centresOf(components, p) + a]);
}

/** Writes the p centres, then for each component its value at the centre and its coefficients. Returns the end. */
export function encodeLines(components: Components, p: number, table: Float64Array, at: number): number {
  const { k, values } = components;
  for (let a = 0; a < p; a++) table[at++] = values[centresOf(components, p) + a];
  for (let j = 0; j < k; j++) {
    table[at++] = atCentre(components, j, p);
    for (let a = 0; a < p; a++) table[at++] = values[offsetOf(components, j) + 1 + a];
  }
  return at;
}

/** Writes the design to the start of the scratch: a column of 1s, then the centred predictors. Then k linear predictors to `out`. */
export function linearPredictors({ instance, x, span, k, scratch }: Tile, p: number, table: number, out: number): void {
  const { f64, kernels } = instance;
  f64.fill(1, scratch / 8, (scratch + span) / 8);
  kernels.centreColumns(x, span, p, table, scratch + COLUMN);
  if (p > 0) kernels.linearLogJoint(scratch + COLUMN, span, p, k, table + 8 * p, out);
  else for (let j = 0; j < k; j++, out += COLUMN) f64.fill(f64[table / 8 + j], out / 8, (out + span) / 8);
}

/** Replaces `gradient` by Newton's step. A coordinate that is `held`, or that the earlier ones determine, does not move. */
export function newtonStep(
  gradient: Float64Array,
  information: (a: number, b: number) => number,
  held: (a: number) => boolean,
): Float64Array {
  const size = gradient.length;
  const lower = zeros(triangle(size));
  for (let a = 0, entry = 0; a < size; a++) for (let b = 0; b <= a; b++) lower[entry++] = information(a, b);
  // An endless pivot is an endless price on moving.
  const still = range(size).fill(0);
  const rule: PivotRule = (a, pivot, diagonal) => {
    still[a] = Number(held(a) || !(pivot > COLLINEAR * diagonal && pivot > 1e-200));
    return still[a] ? 1e300 : pivot;
  };
  cholesky(lower, 0, size, lower, 0, rule, zeros(size).fill(Infinity));
  solveCholesky(lower, size, gradient);
  for (let a = 0; a < size; a++) if (still[a]) gradient[a] = 0;
  return gradient;
}

/** About how much the intercept and coefficients from `list[at]` move the linear predictor of a typical row. */
export function reach(list: Float64Array, at: number, p: number, { survey }: Profile): number {
  let total = Math.abs(list[at]);
  for (let a = 0; a < p; a++) total += Math.abs(list[at + 1 + a]) * Math.sqrt(survey.variance[a]);
  return total;
}

/** The share to take of a step of this reach. Newton's method overshoots where a mean is an exponential or a logistic. */
export function damping(stepReach: number): number {
  return Math.min(1, Math.log1p(stepReach) / stepReach + 1 / stepReach || 1);
}

/** Moves component j by `share` of the step from `step[from]`, whose intercept is the one at the centre. */
export function move(
  components: Components,
  j: number,
  p: number,
  step: Float64Array,
  from: number,
  share: number,
): void {
  const { values } = components;
  const at = offsetOf(components, j);
  values[at] += share * step[from];
  for (let a = 0; a < p; a++) {
    values[at + 1 + a] += share * step[from + 1 + a];
    values[at] -= share * step[from + 1 + a] * values[centresOf(components, p) + a];
  }
}

/** Puts the centres at the predictors' means. A fixed intercept is the value at 0, so then they stay there. */
export function recentre(components: Components, p: number, { profile, fixed }: Constraints): void {
  for (let j = 0; j < components.k && fixed === undefined; j++)
    writeHidden(profile, p, components.values, offsetOf(components, j + 1));
}

/** Writes the hidden numbers of the component that ends at `values[end]`. */
export function writeHidden({ survey }: Profile, p: number, values: Float64Array, end: number): void {
  for (let a = 0; a < p; a++) {
    values[end - 2 * p + a] = Math.sqrt(survey.variance[a]);
    values[end - p + a] = survey.mean[a];
  }
}

/** The hidden numbers are not parameters, so an extrapolated point takes the plain update's. */
export function keepHidden(components: Components, near: Components, p: number): void {
  for (let j = 1; j <= components.k; j++)
    for (let i = offsetOf(near, j) - 2 * p; i < offsetOf(near, j); i++) components.values[i] = near.values[i];
}

/** `unit` is the sensitivity to the linear predictor. Far from 0, an intercept mostly undoes the coefficients, and counts for less. */
export function lineSensitivity(components: Components, p: number, unit: number, out: Float64Array, at: number): void {
  const centres = centresOf(components, p);
  let squares = 1;
  for (let a = 0; a < p; a++) {
    const sd = components.values[centres - p + a] || 1;
    out[at + 1 + a] = unit * sd;
    squares += (components.values[centres + a] / sd) ** 2;
  }
  out[at] = unit / Math.sqrt(squares);
}

export function cannotSample(): never {
  throw new MixtureError(
    "unsupported",
    "The model is conditional on its predictors or weightsFrom, and has no distribution to draw those from.",
  );
}

/** `steepest(a)` is the largest effect of predictor a on a logit or a log-mean, and `outcome` is what that predicts. */
export function predictorWarnings(
  profile: Profile,
  p: number,
  name: (a: number) => string,
  outcome: string,
  steepest: (a: number) => number,
): Warning[] {
  const { sample, survey } = profile;
  const d = survey.mean.length;
  const term = (at: number, a: number): number => (a === 0 ? 1 : sample[at + a - 1] - survey.mean[a - 1]);
  const products = (a: number, b: number): number => {
    let total = 0;
    for (let at = 0; at < sample.length; at += d) total += term(at, a) * term(at, b);
    return total;
  };
  // Newton's step is exactly 0 only in the coordinates that the earlier ones determine.
  const step = newtonStep(
    zeros(p + 1).map((_, a) => Math.sqrt(a + 2)),
    products,
    () => false,
  );
  return range(p).flatMap((a): Warning | [] => {
    if (step[a + 1] === 0) {
      const cause = profile.isConstant(a)
        ? "is constant, and so collinear with the intercept"
        : "is collinear with the earlier predictors";
      return {
        code: "not-identified",
        message: `Column ${name(a)} ${cause}, so its effect on ${outcome} cannot be estimated. Leave it out.`,
      };
    }
    const slope = steepest(a);
    // Quartiles, since a few extreme rows would make any slope look steep.
    const sorted = sample.filter((_, i) => i % d === a).sort();
    const spread = sorted[Math.floor(0.75 * sorted.length)] - sorted[sorted.length >> 2];
    if (slope * spread < SEPARATING.betweenQuartiles && slope * profile.step(a) < SEPARATING.perStep) return [];
    const message = `Column ${name(a)} separates ${outcome} perfectly, or nearly so. Under separation a coefficient grows without limit, so its sign means something and its size does not.`;
    return { code: "separation", message };
  });
}
