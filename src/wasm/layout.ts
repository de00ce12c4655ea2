// Where the regions of wasm memory lie. Each kernel arranges its own scratch, table and statistics within them.
// The tile format is drawn in assembly/simd.ts.
//
//   kernels' tables │ tiles of data │ joint: k + 3 columns │ scratch │ table │ anchor's table │ summary (f64)
//                                   └──────────── the workspace, which does not grow with n ───────────────┘

import type { Instance } from "./instance";

/** Bytes in one column of a tile. Equal to COLUMN in assembly/simd.ts. */
export const COLUMN = 1920;
export const PANEL = 64;
/** Rows in a tile of f32, and so a whole number of tiles in either precision. */
export const WHOLE_TILES = COLUMN / 4;

/** A summary is a vector: these two sums, then k counts, then the family's statistics. Summaries add. */
export const LOG_LIKELIHOOD = 0;
/** −Σ w·ln max_j γ, which ICL charges for. */
export const AMBIGUITY = 1;
export const COUNTS = 2;
/** Stands for the ambiguity of a block whose rows were not taken one by one. */
export const UNKNOWN = 1e100;

/** Whether rows are so few and so long that whole columns for them would waste many megabytes. */
export function areFewAndLong(rows: number, d: number): boolean {
  return d > 4096 && rows <= WHOLE_TILES / 4;
}

export function aligned(pointer: number): number {
  return Math.ceil(pointer / PANEL) * PANEL;
}

/** How much room a kernel needs for k components: numbers in its table and statistics, and columns of scratch. */
export interface Footprint {
  tableLength(k: number, tile: Tile): number;
  statisticsLength(k: number, tile: Tile): number;
  scratchColumns(k: number, tile: Tile): number;
}

/** Everything a kernel needs to work on one tile. Pointers are in bytes. One object is reused from tile to tile. */
export class Tile {
  readonly instance: Instance;
  /** Rows in a full tile, and the distance between its columns in `instance.real`. */
  readonly stride: number;
  /** The distance between the columns at `x`. It is `stride`, unless they are packed: see `Columns.packed`. */
  pitch: number;
  /** Variables. */
  readonly d: number;
  /** The variables, then the family's derived columns, then the side columns. */
  readonly columns: number;
  /** The side columns' names, in order. */
  readonly side: readonly string[];
  /** Subtracted from each variable before narrowing to f32. */
  origin: Float64Array | undefined = undefined;

  x = 0;
  rows = 0;
  /** Bytes of each column in use: the rows, padded to a whole panel with rows of no weight. */
  span = 0;
  /** The rows' weights, always a column of `span` bytes. */
  weights = 0;

  /** Entries of `joint` more than this below their row's largest will count as 0, so any upper bound on them will do. */
  cutoff = -Infinity;

  k = 0;
  /** k columns, which go from log π_j f_j(x) to weighted responsibilities; two more for the normalisation. */
  joint = 0;
  /** A column for the weights of unweighted rows. */
  ones = 0;
  scratch = 0;
  table = 0;
  /** The table of the parameters that statistics are taken about. Usually `table` itself. */
  anchorTable = 0;
  summary = 0;
  statistics = 0;
  summaryLength = 0;
  /** The first free byte. */
  end = 0;

  constructor(instance: Instance, d: number, derived: number, side: readonly string[]) {
    this.instance = instance;
    this.stride = COLUMN / instance.width;
    this.pitch = this.stride;
    this.d = d;
    this.columns = d + derived + side.length;
    this.side = side;
  }

  /** A copy, whose pointers may be changed to show a kernel other columns or fewer components. */
  view(): Tile {
    return Object.assign(new Tile(this.instance, this.d, 0, this.side), this);
  }

  /** A tile of other columns in the same workspace, with no cutoff. `columns` counts its variables and derived columns. */
  narrowed(d: number, columns: number, side: readonly string[]): Tile {
    const { k, summary, statistics } = this;
    return Object.assign(new Tile(this.instance, d, columns - d, side), { k, summary, statistics });
  }

  /** The pointer to a side column of the current rows, or 0 if they have no such column. */
  sideColumn(name: string): number {
    const index = this.side.indexOf(name);
    return index < 0 ? 0 : this.x + (this.columns - this.side.length + index) * COLUMN;
  }

  /** The size of one stored tile; its weights, if any, are its last column. */
  bytes(weighted: boolean): number {
    return (this.columns + (weighted ? 1 : 0)) * this.pitch * this.instance.width;
  }

  spanOf(rows: number): number {
    return aligned(rows * this.instance.width);
  }

  /** Lays the workspace out from `start`, with `extra` bytes to spare at `end`. An anchor's kernel gets a table of its own. */
  layOut(start: number, k: number, kernel: Footprint, ownAnchorKernel: Footprint | undefined, extra: number): void {
    const { instance } = this;
    const anchorKernel = ownAnchorKernel ?? kernel;
    const tableBytes = (of: Footprint): number => aligned(of.tableLength(k, this) * instance.width);
    this.k = k;
    this.ones = start;
    this.weights = 0;
    this.joint = start + COLUMN;
    this.scratch = this.joint + (k + 2) * COLUMN;
    this.table = this.scratch + Math.max(kernel.scratchColumns(k, this), anchorKernel.scratchColumns(k, this)) * COLUMN;
    this.anchorTable = ownAnchorKernel === undefined ? this.table : this.table + tableBytes(kernel);
    this.summary = this.anchorTable + tableBytes(anchorKernel);
    this.statistics = this.summary + (COUNTS + k) * 8;
    this.summaryLength = COUNTS + k + anchorKernel.statisticsLength(k, this);
    this.end = aligned(this.summary + this.summaryLength * 8);
    instance.reserve(this.end + extra);
    instance.f64.fill(0, this.summary / 8, this.summary / 8 + this.summaryLength);
  }

  /** The index in `instance.real` of column j of `joint`. */
  jointIndex(j: number): number {
    return (this.joint + j * COLUMN) / this.instance.width;
  }
}
