// The kernel for intervals of a user's family. Its tails give each interval's probability. For the statistics, each
// interval is spread over quadrature nodes, which go through the family's ordinary kernel as weighted rows.

import { range, zeros } from "../../base/math/vector";
import type { Distribution } from "../../contract/distribution";
import type { Emission } from "../../contract/emission";
import type { Kernel } from "../../contract/kernel";
import type { Components } from "../../contract/model";
import { COLUMN } from "../../wasm/layout";
import { betweenTails } from "../intervals/probability";
import { RowBuffer } from "../intervals/row-buffer";
import { logTotal, type Nodes, nodesWithin } from "./quadrature";

/** A difference of tails that is a smaller share of them than this has lost too many digits. */
const LEAST_SHARE = 1e-3;

function logProbability(part: Distribution, lower: number, upper: number): number {
  const [log, share] = betweenTails(part, lower, upper);
  return share > LEAST_SHARE ? log : logTotal(nodesWithin(part, lower, upper));
}

export function userIntervals(emission: Emission, components: Components): Kernel {
  const { k } = components;
  const kernel = emission.kernel(components);
  let known: Distribution[] | undefined;
  // Finding a distribution's support and mode takes hundreds of calls, and a tabulated pass may need none.
  const parts = (): Distribution[] => {
    known ??= range(k).map((j) => (emission as Required<Emission>).distribution(components, j));
    return known;
  };
  const { derived } = emission.columns;
  const columns = 1 + (derived?.count(1) ?? 0);
  let offsets: Float64Array;
  let nodes: RowBuffer;
  const flush = (): void => {
    if (nodes.view.rows === 0) return;
    nodes.seal();
    kernel.accumulate(nodes.view);
    nodes.clear();
  };
  const addNode = (j: number, value: number, weight: number): void => {
    const { view } = nodes;
    const { f64 } = view.instance;
    if (view.rows === 0) f64.fill(0, view.joint / 8, view.jointIndex(k));
    f64[view.jointIndex(j) + view.rows] = weight;
    if (nodes.add(value, weight)) flush();
  };
  return {
    standalone: true,
    tableLength: kernel.tableLength,
    statisticsLength: kernel.statisticsLength,
    // The nodes' columns, their weights, and their responsibilities.
    scratchColumns: () => columns + 1 + k,
    encode(_, given, _table, at, tile) {
      const { scratch } = tile;
      const weights = scratch + columns * COLUMN;
      offsets = given;
      nodes = new RowBuffer(kernel, tile.narrowed(1, columns, []), derived);
      nodes.encode(components, zeros(k), at, { x: scratch, weights, joint: weights + COLUMN, scratch });
    },
    logDensities(tile) {
      const { f64 } = tile.instance;
      const [x, lower] = [tile.x / 8, tile.sideColumn("lower") / 8];
      const upper = lower + tile.stride;
      parts().forEach((part, j) => {
        const joint = tile.jointIndex(j);
        for (let i = 0; i < tile.rows; i++) {
          const isExact = f64[lower + i] === f64[upper + i];
          const log = isExact ? part.logDensity(f64[x + i]) : logProbability(part, f64[lower + i], f64[upper + i]);
          f64[joint + i] = offsets[j] + log;
        }
        f64.fill(0, joint + tile.rows, joint + tile.span / 8);
      });
    },
    accumulate(tile) {
      const { f64 } = tile.instance;
      for (let j = 0, ends = tile.sideColumn("lower") / 8; j < k; j++) {
        for (let i = 0; i < tile.rows; i++) {
          const [weight, lower, upper] = [f64[tile.jointIndex(j) + i], f64[ends + i], f64[ends + tile.stride + i]];
          if (!weight) continue;
          const within: Nodes =
            lower === upper ? { values: [f64[tile.x / 8 + i]], logMasses: [0] } : nodesWithin(parts()[j], lower, upper);
          const total = logTotal(within);
          for (const [n, value] of within.values.entries())
            addNode(j, value, weight * Math.exp(within.logMasses[n] - total));
        }
      }
      flush();
    },
  };
}
