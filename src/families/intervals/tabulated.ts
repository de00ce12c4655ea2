// A pass over many intervals, at a cost per row that depends neither on the family nor on k.
//
// A row's probability is a difference of the mixture's distribution function, which is tabulated once per model as
// piecewise polynomials. The table is linear in the density at its nodes. So the statistics that the rows expect are
// those of the nodes, with weights that follow from each cell's moments of weight / probability. The nodes then go
// through the family's ordinary kernel, as do any exact values.
//
// The rows that the table would give too few digits, such as those far out in a tail, go through the family's kernel for
// intervals, which keeps logarithms.

import { copyOf, range } from "../../base/math/vector";
import type { Emission } from "../../contract/emission";
import type { Kernel } from "../../contract/kernel";
import type { Components } from "../../contract/model";
import { AMBIGUITY, COLUMN, COUNTS, type Footprint, LOG_LIKELIHOOD, type Tile, UNKNOWN } from "../../wasm/layout";
import { TABULATED_INTERVAL_KERNELS } from "../../wasm/side-modules";
import { cumulativeTable, LONGEST_TABLE, spreadRows } from "./cumulative-table";
import { meshOf, type Piece } from "./mesh";
import { RowBuffer } from "./row-buffer";
import { Scale } from "./scale";

type Intervals = Required<Emission>["intervals"];

/** The rows in a block from which a table repays its making, by what the family's own kernel has to do. */
export const LeastRows = { closedForm: 8192, quadrature: 512, callbacks: 256 } as const;

/** The columns that assembly/intervals/tabulated.ts works in. */
const WORK_COLUMNS = 7;

interface Tabulation {
  /** The components' numbers and offsets. */
  readonly key: readonly number[];
  readonly pieces: readonly Piece[];
  readonly table: Float64Array;
}

/** Each block of a pass has a kernel of its own, and they share one table. */
const tabulations = /* @__PURE__ */ new WeakMap<Emission["schema"], Tabulation>();

/** One block's pass. Scratch: the kernels' own, the work columns, and two tiles of rows. */
class TabulatedPass implements Footprint {
  private readonly emission: Emission;
  private readonly exact: RowBuffer;
  private readonly intervals: RowBuffer;
  /** The pointer, the weights' pointer or 0, and the count of rows of each tile so far. */
  private readonly tiles: number[] = [];
  private tabulation!: Tabulation;
  private reset!: () => void;
  private table = 0;
  private work = 0;

  constructor(emission: Emission, components: Components, kernel: Kernel, tile: Tile) {
    const columns = tile.columns - tile.side.length;
    this.emission = emission;
    this.exact = new RowBuffer(emission.kernel(components), tile.narrowed(1, columns, []), emission.columns.derived);
    this.intervals = new RowBuffer(kernel, tile.narrowed(1, columns, tile.side));
  }

  private sizes(measure: keyof Footprint, k: number): number[] {
    return [this.exact, this.intervals].map(({ kernel, view }) => kernel[measure](k, view));
  }

  tableLength(k: number): number {
    const [exact, intervals] = this.sizes("tableLength", k);
    // One more, so that the cells can be aligned.
    return exact + intervals + 1 + LONGEST_TABLE;
  }

  statisticsLength(k: number): number {
    return this.sizes("statisticsLength", k)[1];
  }

  scratchColumns(k: number, { columns }: Tile): number {
    return Math.max(...this.sizes("scratchColumns", k)) + WORK_COLUMNS + 2 * (columns + 1);
  }

  encode(components: Components, offsets: Float64Array, at: number, tile: Tile): void {
    const { k, joint, scratch, summary, statistics, columns } = tile;
    const lengths = this.sizes("tableLength", k);
    this.work = scratch + Math.max(...this.sizes("scratchColumns", k)) * COLUMN;
    this.table = 16 * Math.ceil((at + lengths[0] + lengths[1]) / 2);
    this.reset = () => {
      tile.instance.f64.fill(0, summary / 8, summary / 8 + tile.summaryLength);
      [this.exact, this.intervals].forEach((buffer, b) => {
        const x = this.work + (WORK_COLUMNS + b * (columns + 1)) * COLUMN;
        Object.assign(buffer.view, { k, summary, statistics });
        buffer.encode(components, offsets, at + b * lengths[0], { x, weights: x + columns * COLUMN, joint, scratch });
      });
    };
    this.reset();
    const key = [...components.values, ...offsets];
    const known = tabulations.get(this.emission.schema);
    const isSame = known?.key.length === key.length && key.every((value, i) => value === known.key[i]);
    this.tabulation = isSame ? known : this.tabulate(components, offsets, key);
    tabulations.set(this.emission.schema, this.tabulation);
    // A user's code that fails at a node leaves its mark in the summary.
    tile.instance.f64[summary / 8 + LOG_LIKELIHOOD] = 0;
    tile.instance.f64.set(this.tabulation.table, this.table / 8);
  }

  private tabulate(components: Components, offsets: Float64Array, key: number[]): Tabulation {
    const { exact, intervals } = this;
    const live = range(components.k).filter((j) => offsets[j] > -Infinity);
    const parts = live.map((j) => (this.emission as Required<Emission>).distribution(components, j));
    const scale = new Scale(parts);
    const pieces = meshOf(parts, scale, {
      densities(values) {
        try {
          return exact.measure(values.length, (i) => exact.add(values[i], 1));
        } catch {
          // A user's code need not take every node. Where it fails on a row, the kernel for intervals says so.
          exact.clear();
          return values.map(() => Number.NaN);
        }
      },
      masses: (edges) => intervals.measure(edges.length - 1, (i) => intervals.addInterval(edges[i], edges[i + 1], 1)),
    });
    return { key, pieces, table: cumulativeTable(scale, pieces) };
  }

  summarize(tile: Tile): boolean {
    const { instance, x, span, rows, weights, summary } = tile;
    const { locateEnds, lookUpRows, addMoments, anyLeft } = instance.side(TABULATED_INTERVAL_KERNELS);
    const { table, work } = this;
    const ends = tile.sideColumn("lower");
    const isWeighted = weights !== tile.ones;
    this.tiles.push(x, isWeighted ? weights : 0, rows);
    locateEnds(ends, span, table, work);
    locateEnds(ends + COLUMN, span, table, work + 2 * COLUMN);
    lookUpRows(work, span, table, weights, !isWeighted && span === 8 * rows, summary);
    addMoments(work, span, table);
    for (const buffer of [this.exact, this.intervals]) if (anyLeft(work, span)) this.gather(tile, x, rows, buffer);
    return true;
  }

  private gather({ instance, columns, stride, summary, cutoff }: Tile, x: number, rows: number, to: RowBuffer): void {
    const { gatherRows } = instance.side(TABULATED_INTERVAL_KERNELS);
    const { view } = to;
    for (;;) {
      to.complete = view.rows = gatherRows(x, 8 * rows, columns, this.work, to === this.exact, view.x, view.rows);
      if (view.rows < stride) return;
      to.flush(summary, cutoff, this.tiles[1] === 0);
    }
  }

  finish(tile: Tile): void {
    const { exact, intervals, tabulation, table, work } = this;
    const { instance, k, summary, cutoff } = tile;
    const { f64 } = instance;
    const flush = (sums: number): void => {
      for (const buffer of [exact, intervals]) buffer.flush(sums, cutoff);
    };
    flush(summary);
    // The nodes' log-likelihood is not wanted, so it goes to the work columns.
    spreadRows(
      tabulation.pieces,
      f64.subarray(table / 8, table / 8 + tabulation.table.length),
      (value, weight) => exact.add(value, weight) && exact.flush(work, cutoff),
      ({ lower, upper }, weight) => intervals.addInterval(lower, upper, weight) && intervals.flush(work, cutoff),
    );
    flush(work);
    // A component that reaches the rows only with a steep tail can have a count that is all rounding.
    if (copyOf(f64, summary / 8 + COUNTS, k).some((count) => count < 0)) {
      this.passByRows(tile);
      flush(summary);
    }
    // In this order, since the first may rearrange the statistics, and the second adds to them.
    for (const { kernel, view } of [exact, intervals]) kernel.finish?.(view);
    f64[summary / 8 + AMBIGUITY] = UNKNOWN;
  }

  /** Starts again, and leaves every row to the family's kernels. */
  private passByRows(tile: Tile): void {
    const { tiles } = this;
    const { f64 } = tile.instance;
    const left = (this.work + (WORK_COLUMNS - 1) * COLUMN) / 8;
    this.reset();
    for (let t = 0; t < tiles.length; t += 3) {
      const [x, weights, rows] = tiles.slice(t, t + 3);
      if (weights === 0) f64.fill(1, left, left + rows);
      else f64.copyWithin(left, weights / 8, weights / 8 + rows);
      for (const buffer of [this.exact, this.intervals]) this.gather(tile, x, rows, buffer);
    }
  }
}

/** The capability `intervals` of a continuous family: its own kernel, and a table for any block of `leastRows` or more. */
export function tabulating(leastRows: number, own: Kernel | Intervals): Intervals {
  return (emission, components, summedRows = 0) => {
    const kernel = typeof own === "function" ? own(emission, components) : own;
    if (summedRows < leastRows) return kernel;
    let pass: TabulatedPass | undefined;
    const on = (tile: Tile): TabulatedPass => (pass ??= new TabulatedPass(emission, components, kernel, tile));
    return {
      ...kernel,
      tableLength: (k, tile) => on(tile).tableLength(k),
      statisticsLength: (k, tile) => on(tile).statisticsLength(k),
      scratchColumns: (k, tile) => on(tile).scratchColumns(k, tile),
      encode: (model, offsets, _, at, tile) => on(tile).encode(model, offsets, at, tile),
      summarize: (tile) => on(tile).summarize(tile),
      finish: (tile) => on(tile).finish(tile),
    };
  };
}
