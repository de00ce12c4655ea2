// The factor analyser's kernel for long rows, in f64. assembly/analyser/pass.ts describes it.

import type { Kernel } from "../../../contract/kernel";
import type { Components } from "../../../contract/model";
import { COLUMN, COUNTS, type Tile } from "../../../wasm/layout";
import { ANALYSER_KERNELS } from "../../../wasm/side-modules";
import { rankOf } from "./parts";
import { RowTable } from "./row-table";

/** A row must take one component exactly, so with fewer than this the screen saves nothing. */
const LEAST_SCREENED = 3;

/** `columns` is the kernel for f32, which has the same statistics. Unless `screens`, every log-density is exact. */
export function rowKernel(components: Components, columns: Kernel, screens = true): Kernel {
  const rank = rankOf(components);
  const layout = new RowTable(components);
  const isSingle = ({ instance }: Tile): boolean => instance.precision === "f32";
  const cutoffOf = ({ k, cutoff }: Tile): number => (screens && k >= LEAST_SCREENED ? cutoff : -Infinity);
  const logDensities = (tile: Tile): void => {
    const { instance, x, span, d, k, table, joint, scratch } = tile;
    instance.side(ANALYSER_KERNELS).analyserLogJoint(x, span, d, k, rank, table, joint, scratch, cutoffOf(tile));
  };
  const accumulate = ({ instance, span, d, k, anchorTable, joint, scratch, statistics }: Tile, x: number): void =>
    instance.side(ANALYSER_KERNELS).analyserMoments(x, span, d, k, rank, anchorTable, joint, scratch, statistics);
  return {
    ...columns,
    forLabels: screens ? rowKernel(components, columns, false) : undefined,
    tableLength: (k, tile) => (isSingle(tile) ? columns.tableLength(k, tile) : layout.headOf(k)),
    scratchColumns: (k, tile) =>
      isSingle(tile)
        ? columns.scratchColumns(k, tile)
        : layout.line + k * layout.factors + Math.ceil((32 * (layout.line + layout.factors)) / COLUMN),
    encode(model, offsets, table, at, tile) {
      if (table instanceof Float32Array) return columns.encode(model, offsets, table, at, tile);
      layout.encode(model, offsets, table.subarray(at));
      if (cutoffOf(tile) > -Infinity) layout.encodeCoarse(model, table.subarray(at));
    },
    logDensities: (tile) => (isSingle(tile) ? columns.logDensities(tile) : logDensities(tile)),
    accumulate: (tile) => (isSingle(tile) ? columns.accumulate(tile) : accumulate(tile, tile.x)),
    // In one go, the statistics can reuse the projections.
    summarize(tile, entropy) {
      if (entropy || isSingle(tile)) return false;
      const { instance, joint, span, k, weights, summary, cutoff } = tile;
      logDensities(tile);
      instance.kernels.logSumExp(joint, span, k, weights, summary, cutoff);
      instance.kernels.scaleRows(joint, span, k, summary + COUNTS * 8);
      accumulate(tile, 0);
      return true;
    },
  };
}
