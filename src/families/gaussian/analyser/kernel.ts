import type { Kernel } from "../../../contract/kernel";
import type { Components } from "../../../contract/model";
import { Operation } from "../../../wasm/kernels";
import { COLUMN } from "../../../wasm/layout";
import { LowRankTable } from "../low-rank-table";
import { factoredOf, rankOf } from "./parts";
import { rowKernel } from "./row-kernel";

/** On shorter rows, adding up the lanes costs more than skipping components saves. */
const LEAST_FOR_ROWS = 128;

/** Where component j's Σ r·(B·z)·zᵀ lies among the statistics, with z = x − μ. The diagonal kernel's come first. */
export function productsAt(model: Components, j: number): number {
  return (2 * model.k + j * rankOf(model)) * model.d;
}

/** With lanes across rows, which suits any d. */
function columnKernel(components: Components): Kernel {
  const rank = rankOf(components);
  const layout = new LowRankTable(components, rank, false);
  return {
    standalone: true,
    tableLength: () => layout.length,
    statisticsLength: (k) => productsAt(components, k),
    scratchColumns: () => layout.scratchColumns,
    encode: (model, offsets, table, at, tile) =>
      layout.encode(model, offsets, table.subarray(at), tile, (j) => [factoredOf(model, j), 1]),
    logDensities: (tile) => layout.logDensities(tile),
    accumulate({ instance: { kernels, width }, x, span, d, k, anchorTable, joint, statistics, scratch }) {
      const projected = scratch + (d + 1) * COLUMN;
      for (let j = 0; j < k; j++) {
        // Most rows belong wholly to one component, so each takes only its own.
        const kept = kernels.gather(x, span, d, joint + j * COLUMN, scratch);
        if (kept === 0) continue;
        const responsibilities = scratch + d * COLUMN;
        const means = anchorTable + (layout.diagonalAt(j) + 1) * width;
        kernels.addMoments(scratch, kept, d, means, responsibilities, statistics + 16 * j * d);
        kernels.centreColumns(scratch, kept, d, means, scratch);
        kernels.linearLogJoint(scratch, kept, d, rank, anchorTable + layout.projectionAt(j) * width, projected);
        kernels.combineColumns(Operation.multiply, projected, responsibilities, 0, kept, rank, projected);
        kernels.weightedSums(scratch, kept, d, rank, projected, statistics + 8 * productsAt(components, j));
      }
    },
  };
}

export function analyserKernel(components: Components): Kernel {
  const columns = columnKernel(components);
  return components.d >= LEAST_FOR_ROWS ? rowKernel(components, columns) : columns;
}
