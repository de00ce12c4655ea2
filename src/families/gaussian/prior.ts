// The prior on the covariances, chosen by the data. docs/maths.md derives it.
//
// Component j's sample covariance S_j, from N_j rows, is blended with ν rows' worth of a target T_j:
//
//   Σ_j = (N_j·S_j + ν·T_j) / (N_j + ν),   T_j = volume_j·shape.
//
// The shape is the pooled covariance, itself blended with its own diagonal. Both strengths maximise the inverse-Wishart
// marginal likelihood, so the data places itself between diagonal, tied and full covariances.

import { logGamma } from "../../base/math/gamma";
import { copyOf, zeros } from "../../base/math/vector";
import type { Shrinking } from "../../contract/m-step";
import { type Components, offsetOf, type Prior } from "../../contract/model";
import { cholesky } from "../../wasm/cholesky";
import { bestStrength } from "../common/strength";
import { traceOfProduct } from "./factor";
import { invertSymmetric } from "./inverse";
import { covarianceSize, type Structure, varianceIndex } from "./structure";

export interface CovariancePrior extends Prior {
  /** The number of independent rows. */
  readonly rows: number;
  /** d: each column's rounding variance, which is added to every sample variance. */
  readonly rounding: Float64Array;
  /** Set where there is one covariance. Its target is then its own diagonal, and `strength` is for all the rows. */
  readonly pooled: boolean;
  /** k. */
  readonly volumes: Float64Array;
  /** Packed as a covariance is. */
  readonly shape: Float64Array;
  readonly logDeterminant: number;
  readonly shapeStrength: number;
  /** What the marginal likelihood is charged for having fitted the target to the same rows. */
  readonly cost: number;
}

/** Each volume is pulled towards 1 by this many rows. Densities on real tables are level from 8 to 32. */
const VOLUME_ROWS = 16;
/** A row shows its volume once in each variable, so past this many the pull is that of a fixed number of values. */
const VOLUME_VARIABLES = 16;
export const FIRST_STRENGTH = 8;
/** Leaves each component nothing of its own but its volume. */
export const TIED_STRENGTH = 1e6;

/** With so few rows the shape is mostly the components' own scatter, and the evidence would count that twice. */
export function hasOneShape(rows: number, d: number): boolean {
  return rows <= 2 * d;
}

export function mostStrength(rows: number, d: number): number {
  return 16 * (rows + d);
}

/** The volume of `count` rows whose squared distances under the shape sum to `distances` per variable. */
export function volumeOf(distances: number, count: number, d: number): number {
  const pull = Math.min(1, VOLUME_VARIABLES / d);
  // The rows lose one to their own mean, which matters as the pull weakens.
  return (distances + pull * VOLUME_ROWS) / (Math.max(0, count - 1 + pull) + pull * VOLUME_ROWS);
}

/** What the marginal likelihood is charged for having fitted that volume. */
export function volumeCost(count: number, d: number): number {
  return Math.log1p((count * Math.max(1, d / VOLUME_VARIABLES)) / VOLUME_ROWS) / 2;
}

/** ln |matrix|, or NaN if it is not positive definite. A dense matrix is overwritten by its Cholesky factor. */
function logDeterminantOf(matrix: Float64Array, d: number, dense: boolean): number {
  if (dense && !cholesky(matrix, 0, d, matrix, 0)) return Number.NaN;
  let total = 0;
  for (let a = 0; a < d; a++) total += Math.log(matrix[varianceIndex(dense, a)]);
  return dense ? 2 * total : total;
}

/** Writes (rows·sample + strength·volume·target) / (rows + strength) to `out[at]`, for the sample at `values[from]`. */
export function blend(
  values: Float64Array,
  from: number,
  rows: number,
  target: Float64Array,
  volume: number,
  strength: number,
  out: Float64Array,
  at: number,
): void {
  const own = rows / (rows + strength);
  const borrowed = (volume * strength) / (rows + strength);
  for (let i = 0; i < target.length; i++) out[at + i] = own * values[from + i] + borrowed * target[i];
}

/** The log marginal likelihood of a covariance from `rows` rows, less its penalised maximum. `gap` is ln |T| − ln |Σ|. */
export function logOccamOf(
  { dense, isotropic }: Structure,
  d: number,
  rows: number,
  strength: number,
  gap: number,
): number {
  // A diagonal covariance is d matrices of side 1, and a spherical one is a single such that sees d values a row.
  const side = dense ? d : 1;
  const perRow = isotropic ? d : 1;
  const [count, pseudo] = [rows * perRow, strength * perRow];
  const degrees = pseudo + side + 1;
  let total = (side / 2) * (count * (1 + Math.log(2 / (count + pseudo))) - degrees * Math.log1p(count / pseudo));
  // The ratio of multivariate gamma functions. Every other factor follows from the last by Γ(x + 1) = x·Γ(x).
  for (let first = 0; first < 2 && first < side; first++) {
    let x = (pseudo + 2 + first) / 2;
    let term = logGamma(x + count / 2) - logGamma(x);
    for (let a = first; a < side; a += 2, x++) {
      total += term;
      term += Math.log(1 + count / 2 / x);
    }
  }
  return (d / side / perRow) * total + ((side + 1) * gap) / (2 * perRow);
}

/** tr(Σ⁻¹·S), for the precision Σ⁻¹ and the covariance S at `values[at]`. */
export function traceAgainst(
  precision: Float64Array,
  values: Float64Array,
  at: number,
  d: number,
  dense: boolean,
): number {
  if (dense) return traceOfProduct(precision, values, at, d);
  let total = 0;
  for (let a = 0; a < d; a++) total += precision[a] * values[at + a];
  return total;
}

/** Chooses the prior for `samples`, whose covariances are those of their rows with the rounding added. */
export function choosePrior(
  samples: Components,
  structure: Structure,
  { rows, strength: given }: Shrinking,
  rounding: Float64Array,
  last: CovariancePrior | undefined,
): CovariancePrior {
  const { k, d, values, shares } = samples;
  const { dense, isotropic, coupling } = structure;
  const size = covarianceSize(dense, d);
  const pooled = k === 1 || structure.shared === true;
  const volumes = zeros(k).fill(1);
  const [mean, diagonal, shape, work] = [zeros(size), zeros(size), zeros(size), zeros(size)];
  const sampleAt = (j: number): number => offsetOf(samples, j) + d;
  const pool = (): void => {
    mean.fill(0);
    for (let j = 0; j < k; j++) {
      for (let i = 0, at = sampleAt(j), weight = shares[j] / volumes[j]; i < size; i++)
        mean[i] += weight * values[at + i];
    }
    for (let a = 0; a < d; a++) diagonal[varianceIndex(dense, a)] = mean[varianceIndex(dense, a)];
  };
  const precisionOfShape = (strength: number): Float64Array => {
    blend(mean, 0, rows, diagonal, 1, strength, shape, 0);
    return (dense && invertSymmetric(shape, d)?.inverse) || diagonal.map((variance) => variance && 1 / variance);
  };
  /** The log marginal likelihood of the sample at `from[at]`, up to a term that the strength does not affect. */
  const logEvidence = (
    from: Float64Array,
    at: number,
    count: number,
    target: Float64Array,
    volume: number,
    logTarget: number,
    strength: number,
  ): number => {
    blend(from, at, count, target, volume, strength, work, 0);
    const gap = logTarget - logDeterminantOf(work, d, dense);
    return logOccamOf(structure, d, count, strength, gap) + ((count + strength) * gap) / 2;
  };
  const most = mostStrength(rows, d);

  let shapeStrength = dense && d > 1 ? (given ?? last?.shapeStrength ?? FIRST_STRENGTH) : 0;
  let cost = isotropic ? Math.log(rows * d) / 2 : (d * Math.log(rows)) / 2;
  pool();
  if (!pooled && d > 1 && !isotropic && (coupling?.ownVolume ?? true)) {
    // A shape that is mostly the rows' own scatter would put them all equally far, so its diagonal measures them.
    const precision = precisionOfShape(hasOneShape(rows, d) ? TIED_STRENGTH : shapeStrength);
    for (let j = 0; j < k; j++) {
      const count = shares[j] * rows;
      volumes[j] = volumeOf((count * traceAgainst(precision, values, sampleAt(j), d, dense)) / d, count, d);
      cost += volumeCost(count, d);
    }
    pool();
  }
  let logDiagonal = 0;
  for (let a = 0; a < d; a++) logDiagonal += Math.log(diagonal[varianceIndex(dense, a)]);
  const shapeEvidence = (strength: number): number => logEvidence(mean, 0, rows, diagonal, 1, logDiagonal, strength);
  if (shapeStrength > 0 && given === undefined) shapeStrength = bestStrength(shapeEvidence, shapeStrength, most);
  const common = { rows, rounding, pooled, volumes, shapeStrength };
  if (pooled) return { ...common, strength: shapeStrength, shape: diagonal, logDeterminant: logDiagonal, cost };

  const precision = precisionOfShape(shapeStrength);
  const logDeterminant = logDeterminantOf(copyOf(shape), d, dense);
  // Fitting the shape's correlations costs what their likelihood exceeds their marginal likelihood by.
  if (shapeStrength > 0)
    cost +=
      (rows * (logDiagonal - logDeterminant + d - traceOfProduct(precision, mean, 0, d))) / 2 -
      shapeEvidence(shapeStrength);
  const evidence = (strength: number): number => {
    let total = 0;
    for (let j = 0; j < k; j++)
      total += logEvidence(
        values,
        sampleAt(j),
        shares[j] * rows,
        shape,
        volumes[j],
        logDeterminant + d * Math.log(volumes[j]),
        strength,
      );
    return total;
  };
  const tied = dense && hasOneShape(rows, d) ? TIED_STRENGTH : undefined;
  const strength = given ?? tied ?? bestStrength(evidence, last && !last.pooled ? last.strength : FIRST_STRENGTH, most);
  return { ...common, strength, shape, logDeterminant, cost };
}
