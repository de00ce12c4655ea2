// The Gaussian's M-step, objective and marginal likelihood under the prior of prior.ts.

import { sum, zeros } from "../../base/math/vector";
import type { Shrinkage } from "../../contract/emission";
import type { Constraints, Shrinking } from "../../contract/m-step";
import { type Components, offsetOf } from "../../contract/model";
import type { Profile } from "../../data/profile";
import { precisionOf } from "../../wasm/cholesky";
import { factorOffset, factorsOf } from "./factor";
import { blend, type CovariancePrior, choosePrior, logOccamOf, traceAgainst } from "./prior";
import { covarianceSize, round, type Structure, varianceIndex } from "./structure";

export function roundingOf(profile: Profile, d: number, { isotropic }: Structure): Float64Array {
  const rounding = zeros(d);
  for (let a = 0; a < d; a++) rounding[a] = profile.rounding(a);
  // With one variance for all columns, a coarse column must not blur the others.
  return isotropic ? rounding.fill(rounding.reduce((a, b) => Math.min(a, b))) : rounding;
}

/**
 * Blends the sample covariances in `next` with the prior's target. Returns the shares by which a structure should then
 * pool them, in which the prior's rows count too.
 */
export function shrinkSamples(
  next: Components,
  structure: Structure,
  shrinking: Shrinking,
  { profile, afresh }: Constraints,
): Float64Array {
  const { k, d, values, shares } = next;
  const last = next.prior as CovariancePrior | undefined;
  const rounding = last && !afresh ? last.rounding : roundingOf(profile, d, structure);
  if (structure.isotropic) round(next);
  for (let j = 0; j < k; j++) {
    for (let a = 0, at = offsetOf(next, j) + d; shares[j] > 0 && a < d; a++) {
      const entry = at + varianceIndex(structure.dense, a);
      values[entry] = Math.max(0, values[entry]) + rounding[a];
    }
  }
  const prior = last && !afresh ? last : choosePrior(next, structure, shrinking, rounding, last);
  const { pooled, shape, volumes, strength } = prior;
  // Under truncation, or beside a background, the number of rows changes from step to step.
  const { rows } = shrinking;
  next.prior = prior;
  for (let j = 0; j < k; j++) {
    const at = offsetOf(next, j) + d;
    blend(values, at, pooled ? rows : shares[j] * rows, shape, volumes[j], strength, values, at);
  }
  return pooled ? shares : shares.map((share) => (share * rows + strength) / (rows + k * strength));
}

/** The logarithm of the means' Occam factor, under a heavy-tailed normal prior with this `centre` and the variances `spread`. */
export function meanLogOccam(
  components: Components,
  rows: number,
  centre: Float64Array,
  spread: Float64Array,
  logDeterminantOf: (j: number) => number,
  varianceOf: (j: number, a: number) => number,
): number {
  const { k, d, values, shares } = components;
  const logSpread = sum(spread.map(Math.log));
  let total = 0;
  for (let j = 0; j < k; j++) {
    const count = shares[j] * rows;
    if (count === 0) continue;
    total -= (d * Math.log1p(count * Math.exp((logSpread - logDeterminantOf(j)) / d))) / 2;
    let surprise = 0;
    for (let a = 0, at = offsetOf(components, j); a < d; a++)
      surprise += (values[at + a] - centre[a]) ** 2 / (spread[a] + varianceOf(j, a) / count) / 2;
    // Under a normal's own tails, an outlier's mean would cost nearly as much as absorbing it does.
    total -= 4 * d * Math.log1p(surprise / (4 * d));
  }
  return total;
}

export function gaussianShrinkage(structure: Structure): Shrinkage {
  const { dense, isotropic } = structure;
  const logDeterminantOf = (components: Components, j: number): number =>
    2 * factorsOf(components, structure)[factorOffset(components, j)];
  /** ln |T_j| − ln |Σ_j|. */
  const gapOf = (components: Components, j: number): number => {
    const { logDeterminant, volumes } = components.prior as CovariancePrior;
    return logDeterminant + components.d * Math.log(volumes[j]) - logDeterminantOf(components, j);
  };
  return {
    penalty(components) {
      const { k, d, values } = components;
      const { pooled, strength, shape, volumes } = components.prior as CovariancePrior;
      const precision = zeros(shape.length);
      let total = 0;
      for (let j = 0; strength > 0 && j < (pooled ? 1 : k); j++) {
        if (dense) precisionOf(factorsOf(components, structure), factorOffset(components, j) + 1, d, precision);
        else for (let a = 0, at = offsetOf(components, j) + d; a < d; a++) precision[a] = 1 / values[at + a];
        total += volumes[j] * traceAgainst(precision, shape, 0, d, dense) - d - gapOf(components, j);
      }
      return (strength * total) / 2;
    },

    // −tr(Σ⁻¹·rounding) / 2: a row's mean log-density over its rounding cell, less that at the cell's centre.
    offsets(components) {
      const { k, d } = components;
      const { rounding } = components.prior as CovariancePrior;
      const factors = factorsOf(components, structure);
      const offsets = zeros(k);
      for (let j = 0; j < k; j++) {
        let trace = 0;
        for (let a = 0, at = factorOffset(components, j) + 1; a < d; a++) {
          for (let b = dense ? 0 : a; b <= a; b++, at++) trace += factors[at] * rounding[b] * factors[at];
        }
        offsets[j] = -trace / 2;
      }
      return offsets;
    },

    logOccam(components, { survey }) {
      const { k, d, values, shares } = components;
      const { rows, rounding, pooled, strength, cost } = components.prior as CovariancePrior;
      // The means' prior is a normal with the data's own mean and variances.
      const spread = rounding.map((own, a) => own + survey.variance[a]);
      if (isotropic) spread.fill(sum(spread) / d);
      const free = isotropic ? 1 : covarianceSize(dense, d);
      const owned = (structure.parameterCount(2, d) - structure.parameterCount(1, d)) / free;
      let total =
        pooled && strength > 0 ? logOccamOf(structure, d, rows, strength, gapOf(components, 0)) - cost : -cost;
      for (let j = 0; !pooled && j < k; j++)
        if (shares[j] > 0) total += owned * logOccamOf(structure, d, shares[j] * rows, strength, gapOf(components, j));
      const varianceOf = (j: number, a: number): number =>
        values[offsetOf(components, j) + d + varianceIndex(dense, a)];
      return (
        total + meanLogOccam(components, rows, survey.mean, spread, (j) => logDeterminantOf(components, j), varianceOf)
      );
    },
  };
}
