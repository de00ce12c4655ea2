// The Gaussian's plain ways through a tile. Table layouts are described in assembly/families/.

import { multiplyLower, triangle } from "../../base/math/cholesky";
import { HALF_LOG_TWO_PI } from "../../base/math/gamma";
import { zeros } from "../../base/math/vector";
import type { Kernel } from "../../contract/kernel";
import { type Components, offsetOf } from "../../contract/model";
import type { RealArray } from "../../wasm/instance";
import { COLUMN, type Tile } from "../../wasm/layout";
import { factorOffset } from "./factor";

/** Writes one component's constant and means; returns where its factors go. */
function encodeHead(
  model: Components,
  j: number,
  offset: number,
  table: RealArray,
  at: number,
  { origin }: Tile,
): number {
  const { d, values } = model;
  const from = offsetOf(model, j);
  table[at] = offset - (model.derived as Float64Array)[factorOffset(model, j)] - d * HALF_LOG_TWO_PI;
  for (let a = 0; a < d; a++)
    table[at + 1 + a] = origin === undefined ? values[from + a] : values[from + a] - origin[a];
  return at + 1 + d;
}

export function encodeWhitening(model: Components, j: number, table: RealArray, at: number): number {
  const derived = model.derived as Float64Array;
  const size = triangle(model.d);
  for (let i = 0, from = factorOffset(model, j) + 1; i < size; i++) table[at + i] = derived[from + i] * Math.SQRT1_2;
  return at + size;
}

/** Statistics, per component: Σ r·(x − μ), then the packed Σ r·(x − μ)(x − μ)ᵀ. */
export const denseKernel: Kernel = {
  standalone: true,
  tableLength: (k, { d }) => k * (1 + d + triangle(d)),
  statisticsLength: (k, { d }) => k * (d + triangle(d)),
  // Pruning needs a mask, the gathered rows and their result, and a panel for each variable.
  scratchColumns: (_, { d }) => d + 3 + Math.ceil(d / 30),
  encode(model, offsets, table, at, tile) {
    for (let j = 0; j < model.k; j++)
      at = encodeWhitening(model, j, table, encodeHead(model, j, offsets[j], table, at, tile));
  },
  logDensities({ instance: { kernels }, x, span, d, k, table, joint, scratch, cutoff }) {
    const prunable = cutoff > -Infinity && d >= 12 && (k - 1) * d >= 40 && span > COLUMN / 2;
    if (prunable) kernels.prunedLogJoint(x, span, d, k, table, joint, scratch, cutoff);
    else kernels.fullLogJoint(x, span, d, k, table, joint, scratch);
  },
  accumulate({ instance, x, span, d, k, anchorTable, joint, statistics, scratch }) {
    instance.kernels.fullMoments(x, span, d, k, anchorTable, joint, statistics, scratch);
  },
};

/** Statistics, per component: Σ r·(x − μ), then Σ r·(x − μ)². */
export const diagonalKernel: Kernel = {
  standalone: true,
  tableLength: (k, { d }) => k * (1 + 2 * d),
  statisticsLength: (k, { d }) => k * 2 * d,
  scratchColumns: (_, { d }) => d + 1,
  encode(model, offsets, table, at, tile) {
    const { k, d, values } = model;
    for (let j = 0; j < k; j++) {
      at = encodeHead(model, j, offsets[j], table, at, tile);
      for (let a = 0, from = offsetOf(model, j) + d; a < d; a++) table[at++] = -0.5 / values[from + a];
    }
  },
  logDensities({ instance, x, span, d, k, table, joint }) {
    instance.kernels.diagonalLogJoint(x, span, d, k, table, joint);
  },
  accumulate({ instance, x, span, d, k, anchorTable, joint, statistics, scratch }) {
    instance.kernels.diagonalMoments(x, span, d, k, anchorTable, joint, statistics, scratch);
  },
};

/** The mean of the rows that the components were estimated from. */
export function centreOf(model: Components): Float64Array {
  const { k, d, values, shares } = model;
  const centre = zeros(d);
  for (let a = 0; a < d; a++) {
    // Offsets from one mean, so that equal means give exactly that mean.
    let shift = 0;
    for (let j = 0; j < k; j++) shift += shares[j] * (values[offsetOf(model, j) + a] - values[a]);
    centre[a] = values[a] + shift;
  }
  return centre;
}

/** Writes L⁻¹·(μ_j − point) to `out`, with L the factor of component `from`, and returns its squared length. */
export function whitenedOffset(
  model: Components,
  j: number,
  from: number,
  point: Float64Array,
  out: Float64Array,
): number {
  const { d, values } = model;
  for (let a = 0, at = offsetOf(model, j); a < d; a++) out[a] = values[at + a] - point[a];
  multiplyLower(model.derived as Float64Array, factorOffset(model, from) + 1, d, out, out);
  let squares = 0;
  for (let a = 0; a < d; a++) squares += out[a] * out[a];
  return squares;
}
