// The kernel for one covariance that all components share.

import { addOuterProduct, triangle } from "../../base/math/cholesky";
import { HALF_LOG_TWO_PI } from "../../base/math/gamma";
import { copyRange, sum, zeros } from "../../base/math/vector";
import type { Totals } from "../../contract/m-step";
import { type Components, offsetOf } from "../../contract/model";
import type { Profile } from "../../data/profile";
import { COLUMN } from "../../wasm/layout";
import { centreOf, encodeWhitening, whitenedOffset } from "./kernels";
import { type GaussianKernel, keptItsDigits } from "./moments";
import { varianceIndex } from "./structure";

/** Reads the shared kernel's statistics, and gives every component the pooled covariance. */
function readSharedMoments(next: Components, anchor: Components, totals: Totals, profile: Profile): boolean {
  const { k, d, values } = next;
  const { counts, summary, at } = totals;
  const size = triangle(d);
  const share = 1 / sum(counts);
  const centre = centreOf(anchor);
  const pooled = zeros(size);
  const shift = zeros(d);
  for (let i = 0; i < size; i++) pooled[i] = summary[at + d + i] * share;
  for (let j = 0; j < k; j++) {
    if (counts[j] === 0) continue;
    for (let a = 0; a < d; a++) {
      shift[a] = summary[at + d + size + j * d + a] / counts[j];
      values[offsetOf(next, j) + a] = centre[a] + shift[a];
    }
    addOuterProduct(pooled, 0, d, -counts[j] * share, shift, 0);
  }
  for (let j = 0; j < k; j++) copyRange(pooled, 0, size, values, offsetOf(next, j) + d);
  return centre.every((mean, a) => {
    const index = varianceIndex(true, a);
    return keptItsDigits(pooled[index], Math.sqrt(summary[at + d + index] * share), mean, a, profile);
  });
}

/**
 * With one covariance for all, the quadratic term about a common centre c is computed once per row, and what tells
 * the components apart is linear. That costs d²/2 + k·d per row, not k·d²/2, but it cancels digits in proportion to
 * the squared distance of a component from c; the family uses it only where that is small.
 *
 * Table: a dense component at c, then per component a constant, d slopes and 1 (for the quadratic column).
 * Statistics: the dense ones about c over all rows, then per component Σ r·(x − c).
 */
export const sharedKernel: GaussianKernel = {
  readMoments: readSharedMoments,
  tableLength: (k, { d }) => 1 + d + triangle(d) + k * (d + 2),
  statisticsLength: (k, { d }) => d + triangle(d) + k * d,
  scratchColumns: (_, { d }) => 2 * d + 2,
  encode(model, offsets, table, at, tile) {
    const { k, d } = model;
    const inverse = model.derived as Float64Array;
    const centre = centreOf(model);
    const offset = zeros(d);
    const slopes = zeros(d);
    table[at++] = -inverse[0] - d * HALF_LOG_TWO_PI;
    for (let a = 0; a < d; a++) table[at++] = centre[a] - (tile.origin?.[a] ?? 0);
    at = encodeWhitening(model, 0, table, at);
    for (let j = 0; j < k; j++) {
      table[at++] = offsets[j] - 0.5 * whitenedOffset(model, j, 0, centre, offset);
      for (let a = 0, entry = 1; a < d; a++) {
        slopes[a] = 0;
        for (let b = 0; b <= a; b++) slopes[b] += inverse[entry++] * offset[a];
      }
      for (let a = 0; a < d; a++) table[at++] = slopes[a];
      table[at++] = 1;
    }
  },
  logDensities({ instance: { kernels, width }, x, span, d, k, table, joint, scratch }) {
    const quadratic = scratch + d * COLUMN;
    kernels.centreColumns(x, span, d, table + width, scratch);
    kernels.fullLogJoint(x, span, d, 1, table, quadratic, quadratic + COLUMN);
    kernels.linearLogJoint(scratch, span, d + 1, k, table + (1 + d + triangle(d)) * width, joint);
  },
  accumulate({ instance: { kernels, width }, x, span, d, k, table, anchorTable, weights, joint, statistics, scratch }) {
    if (anchorTable !== table) kernels.centreColumns(x, span, d, anchorTable + width, scratch);
    kernels.weightedSums(scratch, span, d, k, joint, statistics + (d + triangle(d)) * 8);
    kernels.fullMoments(x, span, d, 1, anchorTable, weights, statistics, scratch);
  },
};
