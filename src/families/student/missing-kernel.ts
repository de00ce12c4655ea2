// The t's E-step for incomplete rows, around the Gaussian's. With m values missing and p = q / ν over the others, the
// whole row's 1 / (1 + p) is the observed one times B ~ Beta((ν + d − m) / 2, m / 2). So the statistics are the
// expectations of those of complete rows, and the M-step is unchanged.

import { digamma, logGammaRatio } from "../../base/math/gamma";
import { zeros } from "../../base/math/vector";
import type { Emission } from "../../contract/emission";
import type { Components } from "../../contract/model";
import { COLUMN, type Tile } from "../../wasm/layout";
import { CORRELATED, MarginalKernel } from "../gaussian/missing-kernel";
import { TAIL_SUMS } from "./kernel";
import { normalPart, nuIndex } from "./normal-part";

/** Table: the k values of ν, then the Gaussian's. Scratch: k columns of p, k of the moments' weights, then the Gaussian's. */
export function incompleteStudentKernel(normal: Emission): ReturnType<Emission["kernel"]> {
  const gaussian = new MarginalKernel(CORRELATED);
  const inner = (tile: Tile, table: number, joint: number): Tile =>
    Object.assign(tile.view(), {
      table: table + 8 * tile.k,
      anchorTable: table + 8 * tile.k,
      joint,
      scratch: tile.scratch + 2 * tile.k * COLUMN,
      cutoff: -Infinity,
    });
  /** Calls `visit` on each run of rows that lack equally many values, the complete ones too. */
  const eachRun = (view: Tile, visit: (first: number, end: number, missing: number) => void): void => {
    const [{ f64 }, counts] = [view.instance, gaussian.gapCounts(view)];
    for (let first = 0, end = 0; first < view.rows; first = end) {
      const missing = f64[counts + end++];
      while (end < view.rows && f64[counts + end] === missing) end++;
      visit(first, end, missing);
    }
  };
  const run = (tile: Tile, table: number, joint: number): void => {
    const {
      instance: { f64 },
      d,
      k,
      stride,
      scratch,
    } = tile;
    const view = inner(tile, table, joint);
    gaussian.logDensities(view);
    for (let j = 0; j < k; j++) {
      const [nu, logs, ps] = [f64[table / 8 + j], joint / 8 + j * stride, scratch / 8 + j * stride];
      gaussian.halfDistances(j, view, 8 * ps);
      eachRun(view, (first, end, missing) => {
        const constant = logGammaRatio(nu / 2, (d - missing) / 2);
        for (let i = first; i < end; i++) {
          const half = -f64[ps + i];
          f64[ps + i] = (2 * half) / nu;
          f64[logs + i] += half + constant - ((nu + d - missing) / 2) * Math.log1p(f64[ps + i]);
        }
      });
    }
  };
  return {
    tableLength: (k, tile) => k + gaussian.tableLength(k, tile),
    statisticsLength: (k, tile) => gaussian.statisticsLength(k, tile) + TAIL_SUMS * k,
    scratchColumns: (k, tile) => 2 * k + gaussian.scratchColumns(k, tile),
    encode(model: Components, offsets, table, at, tile) {
      table.set(
        zeros(model.k).map((_, j) => model.values[nuIndex(model, j)]),
        at,
      );
      gaussian.encode(normalPart(model, normal), offsets, table as Float64Array, at + model.k, tile);
    },
    logDensities: (tile) => run(tile, tile.table, tile.joint),
    accumulate(tile) {
      const {
        instance: { f64 },
        d,
        k,
        stride,
        scratch,
        anchorTable,
      } = tile;
      const weights = scratch + k * COLUMN;
      const view = inner(tile, anchorTable, weights);
      if (anchorTable !== tile.table) run(tile, anchorTable, weights);
      f64.fill(0, weights / 8, weights / 8 + k * stride);
      for (let j = 0, sums = tile.statistics / 8 + gaussian.statisticsLength(k, tile); j < k; j++, sums += TAIL_SUMS) {
        const nu = f64[anchorTable / 8 + j];
        const total = nu + d;
        eachRun(view, (first, end, missing) => {
          // E[B], E[B²] / E[B] and E[−ln B].
          const [mean, next] = [1 - missing / total, 1 - missing / (total + 2)];
          const log = missing && digamma(total / 2) - digamma((total - missing) / 2);
          for (let i = first; i < end; i++) {
            const [r, p] = [f64[tile.jointIndex(j) + i], f64[scratch / 8 + j * stride + i]];
            const weight = (r * mean) / (1 + p);
            f64[weights / 8 + j * stride + i] = weight;
            f64[sums] += weight;
            f64[sums + 1] += (r * (p + 1 - mean)) / (1 + p);
            f64[sums + 2] += (weight * (p + 1 - next)) / (1 + p);
            f64[sums + 3] += r * (Math.log1p(p) + log);
            // p gives way to the weight of the missing values' own covariance, which does not shrink with the row's.
            f64[scratch / 8 + j * stride + i] = r / (1 + d / nu);
          }
        });
      }
      gaussian.accumulate(view, scratch);
    },
  };
}
