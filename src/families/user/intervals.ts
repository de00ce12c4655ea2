// The kernel for intervals, for any family that has a distribution function. Its tails give each interval's
// probability. For the statistics, each interval is spread over quadrature nodes, which go through the family's
// ordinary kernel as weighted rows.

import { range, zeros } from "../../base/math/vector";
import type { Distribution } from "../../contract/distribution";
import type { Emission } from "../../contract/emission";
import type { Kernel } from "../../contract/kernel";
import type { Components } from "../../contract/model";
import { COLUMN, type Tile } from "../../wasm/layout";
import { betweenTails } from "./probability";
import { logTotal, type Nodes, nodesWithin } from "./quadrature";

/** A difference of tails that is a smaller share of them than this has lost too many digits. */
const LEAST_SHARE = 1e-3;

function logProbability(part: Distribution, lower: number, upper: number): number {
  const [log, share] = betweenTails(part, lower, upper);
  return share > LEAST_SHARE ? log : logTotal(nodesWithin(part, lower, upper));
}

/** Gathers weighted values into tiles of their own, in the scratch columns, and gives those to the ordinary kernel. */
class NodeTile {
  readonly view: Tile;
  private readonly emission: Emission;
  private readonly kernel: Kernel;

  constructor(emission: Emission, kernel: Kernel, view: Tile) {
    this.emission = emission;
    this.kernel = kernel;
    this.view = view;
  }

  add(j: number, value: number, weight: number): void {
    const { view } = this;
    const { f64 } = view.instance;
    if (view.rows === 0) f64.fill(0, view.weights / 8, view.jointIndex(view.k));
    f64[view.x / 8 + view.rows] = value;
    f64[view.weights / 8 + view.rows] = f64[view.jointIndex(j) + view.rows] = weight;
    if (++view.rows === view.stride) this.flush();
  }

  flush(): void {
    const { view, kernel } = this;
    const { instance, x, rows, joint, stride } = view;
    if (rows === 0) return;
    view.span = view.spanOf(rows);
    const padded = view.span / 8;
    instance.f64.fill(instance.f64[x / 8], x / 8 + rows, x / 8 + padded);
    this.emission.columns.derived?.fill(instance.f64, x / 8, stride, padded, 1, instance.kernels);
    if (!kernel.standalone) {
      view.joint += view.k * COLUMN;
      kernel.logDensities(view);
      view.joint = joint;
    }
    kernel.accumulate(view);
    view.rows = 0;
  }
}

/** The capability `intervals`, from the emission's `distribution`. */
export function numericIntervals(emission: Emission, components: Components): Kernel {
  const { k } = components;
  const kernel = emission.kernel(components);
  const parts = range(k).map((j) => (emission as Required<Emission>).distribution(components, j));
  const columns = 1 + (emission.columns.derived?.count(1) ?? 0);
  const shape = { d: 1, columns, side: [] } as unknown as Tile;
  // The nodes' columns, their weights, and k columns each of responsibilities and of log-densities.
  const own = columns + 1 + 2 * k;
  let offsets: Float64Array;
  let nodes: NodeTile;
  return {
    standalone: true,
    tableLength: () => kernel.tableLength(k, shape),
    statisticsLength: () => kernel.statisticsLength(k, shape),
    scratchColumns: () => own + kernel.scratchColumns(k, shape),
    encode(_, given, table, at, tile) {
      const view = tile.narrowed(1, columns, []);
      view.x = tile.scratch;
      view.weights = view.x + columns * COLUMN;
      view.joint = view.weights + COLUMN;
      view.scratch = view.x + own * COLUMN;
      view.table = view.anchorTable = 8 * at;
      offsets = given;
      nodes = new NodeTile(emission, kernel, view);
      kernel.encode(components, zeros(k), table, at, view);
    },
    logDensities(tile) {
      const { f64 } = tile.instance;
      for (let i = 0, ends = tile.sideColumn("lower") / 8; i < tile.span / 8; i++) {
        const [x, lower, upper] = [f64[tile.x / 8 + i], f64[ends + i], f64[ends + tile.stride + i]];
        parts.forEach((part, j) => {
          f64[tile.jointIndex(j) + i] =
            offsets[j] + (lower === upper ? part.logDensity(x) : logProbability(part, lower, upper));
        });
      }
    },
    accumulate(tile) {
      const { f64 } = tile.instance;
      for (let j = 0, ends = tile.sideColumn("lower") / 8; j < k; j++) {
        for (let i = 0; i < tile.rows; i++) {
          const [weight, lower, upper] = [f64[tile.jointIndex(j) + i], f64[ends + i], f64[ends + tile.stride + i]];
          if (!(weight > 0)) continue;
          const within: Nodes =
            lower === upper ? { values: [f64[tile.x / 8 + i]], logMasses: [0] } : nodesWithin(parts[j], lower, upper);
          const total = logTotal(within);
          for (const [n, value] of within.values.entries())
            nodes.add(j, value, weight * Math.exp(within.logMasses[n] - total));
        }
      }
      nodes.flush();
    },
    finish: () => kernel.finish?.(nodes.view),
  };
}
