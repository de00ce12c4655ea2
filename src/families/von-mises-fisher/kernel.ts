// A row x of length ℓ stands for the direction u = x / ℓ, so that a row rounded to float32 scores as the exact one would.

import { MixtureError } from "../../base/errors";
import type { DerivedColumns } from "../../contract/emission";
import type { Kernel } from "../../contract/kernel";
import { type Components, offsetOf } from "../../contract/model";
import { FLOAT32_SLACK } from "../../contract/shapes";
import { Operation } from "../../wasm/kernels";
import { COLUMN, type Tile } from "../../wasm/layout";
import { screened, screeningPays } from "../gaussian/screened/kernel";
import { normaliser } from "./bessel";

/** κ·(μ·u − 1) loses the digits of κ. Up to this concentration it keeps ten, and is three times as quick as |u − μ|². */
const MOST_FOR_LINEAR = 1e5;

export function isUnit(length: number): boolean {
  return Math.abs(length - 1) <= FLOAT32_SLACK;
}

export function lengthOf(values: Float64Array, at: number, d: number): number {
  let squares = 0;
  for (let a = 0; a < d; a++) squares += values[at + a] ** 2;
  return Math.sqrt(squares);
}

/** ℓ, which must be 1 but for rounding. */
export const lengths: DerivedColumns = {
  count: () => 1,
  fill(tile, at, stride, rows, d, kernels, rowNumber) {
    const out = at + d * stride;
    if (kernels !== undefined) kernels.squareColumns(8 * at, 8 * rows, d, 8 * out, true);
    else {
      tile.fill(0, out, out + rows);
      for (let from = at; from < out; from += stride)
        for (let i = 0; i < rows; i++) tile[out + i] += tile[from + i] ** 2;
    }
    for (let i = 0; i < rows; i++) {
      tile[out + i] = Math.sqrt(tile[out + i]);
      if (isUnit(tile[out + i])) continue;
      throw new MixtureError(
        "invalid-data",
        `${rowNumber ? `Row ${rowNumber(i)}` : "A row"} has length ${tile[out + i]}, but vonMisesFisher() takes only rows of length 1. ` +
          "Divide each row by its length, and leave out any row of zeros.",
      );
    }
  },
};

/** Writes u to the first d columns of scratch. */
function directions({ instance, x, span, d, scratch }: Tile): void {
  instance.kernels.combineColumns(Operation.divide, x, x + d * COLUMN, 0, span, d, scratch);
}

/**
 * Table: the diagonal Gaussian's, since κ·(μ·u − 1) = −κ·|u − μ|² / 2; then the linear kernel's, in x and ℓ.
 * Statistics: the diagonal Gaussian's, of u.
 */
function directionalKernel(linear: boolean): Kernel {
  return {
    standalone: true,
    tableLength: (k, { d }) => k * (3 + 3 * d),
    statisticsLength: (k, { d }) => k * 2 * d,
    scratchColumns: (_, { d }) => 2 * d + 1,
    encode(model, offsets, table, at) {
      const { k, d, values } = model;
      for (let j = 0, line = at + k * (1 + 2 * d); j < k; j++, at += 1 + 2 * d, line += 2 + d) {
        const from = offsetOf(model, j);
        const kappa = values[from + d];
        const peak = offsets[j] + normaliser(d, kappa).logPeak;
        table[at] = peak;
        for (let a = 0, length = lengthOf(values, from, d); a < d; a++) {
          table[at + 1 + a] = values[from + a] / length;
          table[at + 1 + d + a] = -kappa / 2;
          table[line + 1 + a] = (kappa * values[from + a]) / length;
        }
        table[line] = 0;
        table[line + 1 + d] = peak - kappa;
      }
    },
    logDensities(tile) {
      const { instance, x, span, d, k, table, joint, scratch } = tile;
      const { kernels, width } = instance;
      if (linear) {
        kernels.linearLogJoint(x, span, d + 1, k, table + k * (1 + 2 * d) * width, joint);
        kernels.combineColumns(Operation.divide, joint, x + d * COLUMN, 0, span, k, joint);
      } else {
        directions(tile);
        kernels.diagonalLogJoint(scratch, span, d, k, table, joint);
      }
    },
    accumulate(tile) {
      const { instance, span, d, k, anchorTable, joint, statistics, scratch } = tile;
      directions(tile);
      instance.kernels.diagonalMoments(scratch, span, d, k, anchorTable, joint, statistics, scratch + d * COLUMN);
    },
  };
}

export function mostConcentrated(model: Components): number {
  let most = 0;
  for (let j = 0; j < model.k; j++) most = Math.max(most, model.values[offsetOf(model, j) + model.d]);
  return most;
}

export function kernelFor(model: Components): Kernel {
  const kernel = directionalKernel(mostConcentrated(model) <= MOST_FOR_LINEAR);
  return screeningPays(model) ? screened(kernel, true, true) : kernel;
}
