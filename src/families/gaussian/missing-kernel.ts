// The E-step for incomplete rows, around the Gaussian's own kernels.
//
// With z = x − μ, precision Λ = Σ⁻¹, and a row's missing columns m and observed columns o, the missing part is normal
// with mean ẑ = −Λ_mm⁻¹·Λ_mo·z_o and covariance Λ_mm⁻¹. So each component completes the tile with its own ẑ, and then
//
//   ln f(x_o)  = ln f(completed row) − ln(the peak of that normal),
//   E[z·zᵀ]    = the completed row's own product, plus Λ_mm⁻¹ in the missing block.
//
// A pattern costs one factorisation of its missing block alone. Everything is in f64.

import { triangle } from "../../base/math/cholesky";
import { HALF_LOG_TWO_PI } from "../../base/math/gamma";
import { copyOf, copyRange, sum, zeros } from "../../base/math/vector";
import type { Kernel } from "../../contract/kernel";
import { type Components, offsetOf } from "../../contract/model";
import { precisionOf } from "../../wasm/cholesky";
import { COLUMN, type Tile } from "../../wasm/layout";
import { factorOffset } from "./factor";
import { denseKernel, diagonalKernel } from "./kernels";

/**
 * What one kind of covariance does for missing values, for a pair of components at a time. `part` points to the pair's
 * part of the table, and `marks` to d columns of 1 for missing and 0 for observed.
 */
export interface Completion {
  readonly plain: Kernel;
  /** Whether missing values depend on observed ones. Each component then keeps its completed tile. */
  readonly regresses: boolean;
  /** Numbers in a pair's part of the table. */
  length(d: number): number;
  /** Writes component j as the first (0) or second (1) of the pair whose part starts at `table[at]`. */
  encode(model: Components, j: number, lane: number, table: Float64Array, at: number): void;
  /**
   * In the tiles at `z` and `apart` bytes on, replaces the 0s that stand for missing values by ẑ, and writes to column d
   * the log-determinant of their covariance.
   */
  complete(tile: Tile, part: number, z: number, apart: number, marks: number): void;
  /** Adds to the zeros at `sums` the missing values' covariances, weighted by the two columns at `r`, and interleaved. */
  covariances(tile: Tile, part: number, r: number, sums: number, marks: number): void;
}

/** Numbers that the wasm kernels work in, at the end of the table. Any run's record fits in as many. */
const workLength = (d: number): number => 2 * (triangle(d) + 3 * d + 1);
/** Numbers for a pair's records: from d = 16, enough for a tile of rows that each lack four values. */
const recordsLength = (d: number): number => 500 * Math.min(d, 16);

/** The last three arguments of `completeRows` and `addGapCovariances`. */
function roomOf({ summary, d }: Tile, part: number): [kept: number, last: number, vector: number] {
  const kept = part + 16 * d * d;
  return [kept, kept + 8 * Math.max(recordsLength(d) - workLength(d), -1), summary - 8 * workLength(d)];
}

/** Λ of each component, kept for as long as the factors that it came from. */
const precisions = /* @__PURE__ */ new WeakMap<Float64Array, Float64Array[]>();

/** Its part of the table is the two Λ, in full and interleaved, then room for the records of a tile's runs. */
export const CORRELATED: Completion = {
  plain: denseKernel,
  regresses: true,
  length: (d) => 2 * d * d + recordsLength(d),
  encode(model, j, lane, table, at) {
    const { d } = model;
    const derived = model.derived as Float64Array;
    const known = precisions.get(derived) ?? [];
    precisions.set(derived, known);
    if (known[j] === undefined) {
      known[j] = zeros(triangle(d));
      precisionOf(derived, factorOffset(model, j) + 1, d, known[j]);
    }
    for (let a = 0, entry = 0, precision = known[j]; a < d; a++) {
      for (let b = 0; b <= a; b++)
        table[at + lane + 2 * (a * d + b)] = table[at + lane + 2 * (b * d + a)] = precision[entry++];
    }
  },
  complete(tile, part, z, apart) {
    tile.instance.kernels.completeRows(tile.x, tile.rows, tile.d, part, z, apart, ...roomOf(tile, part));
  },
  covariances(tile, part, r, sums) {
    tile.instance.kernels.addGapCovariances(tile.x, tile.rows, tile.d, part, r, sums, ...roomOf(tile, part));
  },
};

/** Its part of the table is, for each of the two, a 0, the d log-variances and the d variances. */
export const INDEPENDENT: Completion = {
  plain: diagonalKernel,
  regresses: false,
  length: (d) => 2 * (1 + 2 * d),
  encode(model, j, lane, table, at) {
    const { d, values } = model;
    const line = at + lane * (1 + 2 * d);
    table[line] = 0;
    copyRange(values, offsetOf(model, j) + d, d, table, line + 1 + d);
    for (let a = 1; a <= d; a++) table[line + a] = Math.log(table[line + d + a]);
  },
  complete({ instance: { kernels }, span, d }, part, z, apart, marks) {
    for (let lane = 0; lane < 2; lane++)
      kernels.linearLogJoint(marks, span, d, 1, part + lane * (1 + 2 * d) * 8, z + lane * apart + d * COLUMN);
  },
  covariances({ instance: { kernels, f64 }, span, d }, part, r, sums, marks) {
    // With the marks in the place of components, the sums come out interleaved.
    kernels.weightedSums(r, span, 2, d, marks, sums);
    for (let i = 0; i < 2 * d; i++) f64[sums / 8 + i] *= f64[part / 8 + (i & 1) * (1 + 2 * d) + 1 + d + (i >> 1)];
  },
};

export class MarginalKernel implements Kernel {
  private readonly completion: Completion;
  /** Whether the tile last given to `logDensities` lacks any value. */
  private incomplete = false;

  constructor(completion: Completion) {
    this.completion = completion;
  }

  /** After the plain table, each component has its centred table, its means and its offset. */
  private partOf(j: number, k: number, tile: Tile): number {
    const { plain } = this.completion;
    return plain.tableLength(k, tile) + j * (plain.tableLength(1, tile) + tile.d + 1);
  }

  /** Then come the completion's parts, aligned for vectors. This is that of components j and j + 1, for an even j. */
  private pairOf(j: number, k: number, tile: Tile): number {
    return 2 * Math.ceil(this.partOf(k, k, tile) / 2) + Math.ceil(j / 2) * this.completion.length(tile.d);
  }

  /** The index of component j's means in the table at the pointer `table`. */
  private meansOf(j: number, table: number, tile: Tile): number {
    return table / 8 + this.partOf(j, tile.k, tile) + this.completion.plain.tableLength(1, tile);
  }

  /** After the last pair's part there is room for a pair's sums, and to work in. */
  tableLength(k: number, tile: Tile): number {
    return (
      this.pairOf(k, k, tile) + this.statisticsLength(2, tile) + (this.completion.regresses ? workLength(tile.d) : 0)
    );
  }

  statisticsLength(k: number, tile: Tile): number {
    return this.completion.plain.statisticsLength(k, tile);
  }

  /** After the plain scratch come tiles of d + 1 columns: the marks and their count, then the completed rows. */
  scratchColumns(k: number, tile: Tile): number {
    const { plain, regresses } = this.completion;
    return plain.scratchColumns(k, tile) + (1 + (regresses ? k : 2)) * (tile.d + 1);
  }

  private marks(tile: Tile): number {
    return tile.scratch + this.completion.plain.scratchColumns(tile.k, tile) * COLUMN;
  }

  /** Where component j's completed tile of x − μ lies. */
  private completed(j: number, tile: Tile): number {
    return this.marks(tile) + (1 + (this.completion.regresses ? j : j & 1)) * (tile.d + 1) * COLUMN;
  }

  /** After `logDensities`: component j's conditional mean of a missing value, less its plain mean. */
  shiftOf(j: number, tile: Tile, row: number, a: number): number {
    return this.completion.regresses ? tile.instance.f64[this.completed(j, tile) / 8 + a * tile.stride + row] : 0;
  }

  /** After `logDensities`: the index of the column that counts each row's missing values. */
  gapCounts(tile: Tile): number {
    return (this.marks(tile) + tile.d * COLUMN) / 8;
  }

  /** After `logDensities`: writes to the column `out` minus half of each row's squared distance from component j. */
  halfDistances(j: number, tile: Tile, out: number): void {
    const { f64, kernels } = tile.instance;
    const line = tile.table + this.partOf(j, tile.k, tile) * 8;
    const constant = f64[line / 8];
    if (!this.incomplete) this.centre(j, tile);
    f64[line / 8] = 0;
    kernels.fullLogJoint(this.completed(j, tile), tile.span, tile.d, 1, line, out, tile.scratch);
    f64[line / 8] = constant;
  }

  encode(model: Components, offsets: Float64Array, table: Float64Array, at: number, tile: Tile): void {
    const { k, d, values } = model;
    const { plain, encode } = this.completion;
    const line = plain.tableLength(1, tile);
    plain.encode(model, offsets, table, at, tile);
    const centred = { ...model, values: copyOf(values) };
    for (let j = 0; j < k; j++) centred.values.fill(0, offsetOf(model, j), offsetOf(model, j) + d);
    const lines = zeros(k * line);
    plain.encode(centred, offsets, lines, 0, tile);
    for (let j = 0; j < k; j++) {
      const part = at + this.partOf(j, k, tile);
      copyRange(lines, j * line, line, table, part);
      copyRange(values, offsetOf(model, j), d, table, part + line);
      table[part + line + d] = offsets[j];
    }
    // An odd component out is paired with itself.
    for (let j = 0; j < k + (k & 1); j++)
      encode(model, Math.min(j, k - 1), j & 1, table, at + this.pairOf(j & ~1, k, tile));
  }

  /** Writes x − μ_j, with 0 for each missing value. */
  private centre(j: number, tile: Tile): void {
    const { instance, x, span, d, table } = tile;
    instance.kernels.centreObserved(x, span, d, this.meansOf(j, table, tile) * 8, this.completed(j, tile));
  }

  /** Makes `view`, a copy of the tile, show component j's completed rows to a one-component model with means of 0. */
  private aim(view: Tile, j: number, tile: Tile): void {
    view.k = 1;
    view.x = this.completed(j, tile);
    view.joint = tile.joint + j * COLUMN;
    view.table = view.anchorTable = tile.table + this.partOf(j, tile.k, tile) * 8;
    view.statistics = tile.statistics + this.statisticsLength(j, tile) * 8;
  }

  logDensities(tile: Tile): void {
    const { plain, complete } = this.completion;
    const { instance, x, span, rows, d, k, table } = tile;
    const { f64, kernels } = instance;
    const marks = this.marks(tile);
    const counts = this.gapCounts(tile);
    kernels.markGaps(x, span, d, marks);
    kernels.squareColumns(marks, span, d, counts * 8, true);
    this.incomplete = sum(f64, counts, rows) > 0;
    if (!this.incomplete) {
      plain.logDensities(tile);
      return;
    }
    /** Rows that lack every value, whose density is exactly 1. */
    const empty: number[] = [];
    for (let i = 0; i < rows; i++) if (f64[counts + i] === d) empty.push(i);
    const view = tile.view();
    for (let j = 0; j < k; j++) {
      this.aim(view, j, tile);
      if (j % 2 === 0) {
        const partner = Math.min(j + 1, k - 1);
        this.centre(j, tile);
        if (partner > j) this.centre(partner, tile);
        complete(tile, table + this.pairOf(j, k, tile) * 8, view.x, this.completed(partner, tile) - view.x, marks);
      }
      plain.logDensities(view);
      // −ln(peak) = ½·(the log-determinant + ln 2π for each missing value).
      const determinants = view.x + d * COLUMN;
      f64.fill(0, determinants / 8 + rows, (determinants + span) / 8);
      f64[tile.scratch / 8] = HALF_LOG_TWO_PI;
      f64[tile.scratch / 8 + 1] = 0.5;
      kernels.combineRows(view.joint, span, counts * 8, determinants - counts * 8, 2, tile.scratch, 8, 0);
      for (const i of empty) f64[view.joint / 8 + i] = f64[this.meansOf(j, table, tile) + d];
    }
  }

  /** `gapWeights` points to k columns that weight the missing values' own covariance. */
  accumulate(tile: Tile, gapWeights = tile.joint): void {
    const { plain, regresses, covariances } = this.completion;
    const { instance, span, d, k, table, anchorTable } = tile;
    const { f64 } = instance;
    if (!this.incomplete) {
      plain.accumulate(tile);
      return;
    }
    const view = tile.view();
    const size = this.statisticsLength(1, tile) - d;
    const sums = table / 8 + this.pairOf(k, k, tile);
    for (let j = 0; j < k; j++) {
      this.aim(view, j, tile);
      const means = this.meansOf(j, table, tile);
      if (!regresses) this.centre(j, tile);
      if (anchorTable !== table) {
        const anchor = this.meansOf(j, anchorTable, tile);
        for (let a = 0; a < d; a++) f64[tile.scratch / 8 + a] = f64[anchor + a] - f64[means + a];
        instance.kernels.centreColumns(view.x, span, d, tile.scratch, view.x);
      }
      plain.accumulate(view);
      if (j % 2 === 0) {
        f64.fill(0, sums, sums + 2 * size);
        covariances(tile, table + this.pairOf(j, k, tile) * 8, gapWeights + j * COLUMN, sums * 8, this.marks(tile));
      }
      for (let i = 0, second = view.statistics / 8 + d; i < size; i++) f64[second + i] += f64[sums + 2 * i + (j & 1)];
    }
  }
}
