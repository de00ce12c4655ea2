// Cholesky factors of the covariances, and the bounds that keep them from collapsing.
//
// The likelihood is a product of regressions, each column on those before it. A pivot is one regression's residual
// variance, so a bound on the pivots changes only the column that has collapsed, and names it.

import { triangle } from "../../base/math/cholesky";
import { copyOf, copyRange, zeros, zerosBeside } from "../../base/math/vector";
import type { Constraints } from "../../contract/m-step";
import { Bound, boundOf, type Components, offsetOf, setBound } from "../../contract/model";
import { cholesky, invertLower, type PivotRule, SUSPECT } from "../../wasm/cholesky";
import { raiseEigenvalues } from "./raise";
import { covarianceSize, type Structure, varianceIndex } from "./structure";

/** A pivot below this share of its own variance is rounding error: the column is a linear function of earlier ones. */
export const SINGULAR = 1e-12;
/**
 * Such a pivot is set to this share of the column's total variance. It is the same for every component and every k,
 * so a redundant column favours none of them.
 */
const COLLINEAR_LEVEL = 1e-8;

/** `rule` gives the pivot to use in component j. It is not asked about one that is above its column's entry of `clear`. */
export interface Bounding {
  readonly clear: Float64Array;
  rule(j: number, ...pivot: Parameters<PivotRule>): number;
}

// `model.derived` holds, per component: ½ ln |Σ|, then L⁻¹ (for a matrix) or the d reciprocals of σ.

export function factorOffset(model: Components, j: number): number {
  return j * (model.values.length / model.k - model.d + 1);
}

/**
 * The rounding error in pivot a, while `lower[at]` is filled up to it. A regression on columns that are themselves
 * nearly collinear has large coefficients, which magnify the error in the matrix.
 */
function pivotNoise(matrix: Float64Array, from: number, lower: Float64Array, at: number, a: number): number {
  const coefficients = copyOf(lower, at + triangle(a), a);
  let magnified = 0;
  for (let b = a - 1; b >= 0; b--) {
    const row = triangle(b);
    const coefficient = coefficients[b] / lower[at + row + b];
    for (let c = 0; c < b; c++) coefficients[c] -= coefficient * lower[at + row + c];
    magnified += coefficient * matrix[from + row + b] * coefficient;
  }
  return 16 * Number.EPSILON * magnified;
}

/** Factors component j from its covariance. Returns false if that is not positive definite. */
function factorOne(model: Components, j: number, dense: boolean, derived: Float64Array, bounding?: Bounding): boolean {
  const { d, values } = model;
  const from = offsetOf(model, j) + d;
  const at = factorOffset(model, j) + 1;
  if (dense) {
    const denoised: PivotRule | undefined =
      bounding &&
      ((a, pivot, diagonal) => {
        const noise = pivot < SUSPECT * diagonal && pivot < pivotNoise(values, from, derived, at, a);
        return bounding.rule(j, a, noise ? Math.min(0, pivot) : pivot, diagonal);
      });
    if (!cholesky(values, from, d, derived, at, denoised, bounding?.clear)) return false;
    invertLower(derived, at, d);
  } else {
    for (let a = 0; a < d; a++) {
      const variance = values[from + a];
      if (bounding && !(variance > bounding.clear[a])) values[from + a] = bounding.rule(j, a, variance, variance);
      if (!(values[from + a] > 0)) return false;
      derived[at + a] = 1 / Math.sqrt(values[from + a]);
    }
  }
  // One logarithm serves many factors, as long as their product stays in range.
  let logarithm = 0;
  let product = 1;
  for (let a = 0; a < d; a++) {
    product *= derived[at + varianceIndex(dense, a)];
    if (a === d - 1 || product > 1e100 || product < 1e-100) {
      logarithm -= Math.log(product);
      product = 1;
    }
  }
  derived[at - 1] = logarithm;
  return true;
}

/** Factors every component; returns the first that cannot be, or −1. `axes` are kept after the factors. */
export function factorAll(model: Components, structure: Structure, bounding?: Bounding, axes?: Float64Array): number {
  const { k, d, values } = model;
  const size = covarianceSize(structure.dense, d);
  const derived = zerosBeside(values, k * (1 + size) + (axes?.length ?? 0));
  if (axes !== undefined) copyRange(axes, 0, axes.length, derived, k * (1 + size));
  for (let j = 0; j < k; j++) {
    if (j > 0 && structure.shared) {
      copyRange(values, offsetOf(model, 0) + d, size, values, offsetOf(model, j) + d);
      copyRange(derived, 0, 1 + size, derived, factorOffset(model, j));
      model.bounds?.copyWithin(j * d, 0, d);
    } else if (!factorOne(model, j, structure.dense, derived, bounding)) {
      return j;
    }
  }
  model.derived = derived;
  return -1;
}

export function factorsOf(model: Components, structure: Structure): Float64Array {
  if (model.derived === undefined) factorAll(model, structure);
  return model.derived as Float64Array;
}

/** Column a's variance in component j, given the earlier columns. */
export function pivotOf(model: Components, structure: Structure, j: number, a: number): number {
  const reciprocal = factorsOf(model, structure)[factorOffset(model, j) + 1 + varianceIndex(structure.dense, a)];
  return 1 / (reciprocal * reciprocal);
}

/** tr(A·B), for the packed symmetric matrices at `first[0]` and `second[at]`. */
export function traceOfProduct(first: Float64Array, second: Float64Array, at: number, d: number): number {
  let total = 0;
  for (let a = 0, i = 0; a < d; a++, i++) {
    for (let b = 0; b < a; b++, i++) total += 2 * first[i] * second[at + i];
    total += first[i] * second[at + i];
  }
  return total;
}

/** Raises every variance, in any direction, to the user's own floor. */
function raiseToMinimum(model: Components, structure: Structure, least: number): void {
  const { k, d, values } = model;
  for (let j = 0; j < (structure.shared ? 1 : k); j++) {
    const at = offsetOf(model, j) + d;
    // A matrix's bounds stand for its principal axes, widest first.
    const raised = structure.dense ? raiseEigenvalues(values, at, d, least) : 0;
    for (let a = 0; a < d; a++) {
      if (structure.dense ? a < d - raised : values[at + a] >= least) continue;
      setBound(model, j, a, Bound.minVariance);
      if (!structure.dense) values[at + a] = least;
    }
  }
}

/**
 * Factors the model, holding up any pivot that has collapsed. `previous` is the model that this one follows, if any.
 * With `extrapolated`, the pivots held there are held again, and any other that would need it returns false.
 */
export function boundAndFactor(
  model: Components,
  previous: Components | undefined,
  structure: Structure,
  { profile, minVariance, afresh }: Constraints,
  extrapolated: boolean,
): boolean {
  if (minVariance > 0) raiseToMinimum(model, structure, minVariance);
  const rule: Bounding["rule"] = (component, a, pivot, entry) => {
    // Moments that have cancelled can leave the entry below what the earlier columns explain.
    const diagonal = Math.max(entry, entry - pivot);
    // One variance for all columns is bounded once, by the column that can show the least.
    if (structure.isotropic && a > 0) {
      if (boundOf(model, component, 0) !== 0) setBound(model, component, a, boundOf(model, component, 0));
      return model.values[offsetOf(model, component) + model.d];
    }
    const column = structure.isotropic ? profile.finestColumn() : a;
    const mean = model.values[offsetOf(model, component) + column];
    const before = extrapolated && previous ? boundOf(previous, component, a) : 0;
    if (previous && (before === Bound.floor || before === Bound.collinear)) {
      setBound(model, component, a, before);
      return pivotOf(previous, structure, component, a);
    }
    const floored = profile.floored(column, pivot, mean);
    if (floored === pivot && pivot > SINGULAR * diagonal) return pivot;
    if (extrapolated) return Number.NaN;

    const level = COLLINEAR_LEVEL * Math.max(profile.survey.variance[a], diagonal / 1000);
    const collinear = pivot <= SINGULAR * diagonal && diagonal > Math.max(level, floored) && !profile.isConstant(a);
    setBound(model, component, a, collinear ? Bound.collinear : Bound.floor);
    const wanted = collinear ? Math.max(level, floored) : floored;
    // Lifting a pivot above where it already was would lower the likelihood.
    const earlier = previous && !afresh ? pivotOf(previous, structure, component, a) : wanted;
    return Math.max(earlier < wanted * (1 - 1e-6) ? Math.max(earlier, pivot) : wanted, SINGULAR * diagonal);
  };
  const asksAll = structure.isotropic || (extrapolated && previous?.bounds);
  const clear = asksAll ? zeros(model.d).fill(Infinity) : profile.clearOfFloors();
  return factorAll(model, structure, { clear, rule }) < 0;
}
