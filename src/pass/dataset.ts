import { copyOf } from "../base/math/vector";
import type { Emission } from "../contract/emission";
import type { Specification } from "../contract/latent";
import type { Model } from "../contract/model";
import type { Rows } from "../data/rows";
import { emptySurvey, type Survey } from "../data/survey";
import { Instance, type Precision } from "../wasm/instance";
import { aligned, COLUMN, COUNTS, type Tile } from "../wasm/layout";
import { completeEntropy } from "./entropy";
import { loadTile, prepareTile, selectTile, tileFor } from "./load";

/** Responsibilities under e^cutoff of their row's largest count as 0. Even summed over 10⁵ rows they are below rounding. */
const CUTOFF: Record<Precision, number> = { f64: -50, f32: -28 };
/** A shrunk run keeps no digits, and stops long before a gain could be as small as what this leaves out. */
const SHRUNK_CUTOFF = -18;

/** Smaller data stays in the cache as it is, and for narrower rows the widening would be much of a pass. */
const LEAST_COMPACT_BYTES = 2 ** 25;
const LEAST_COMPACT_COLUMNS = 32;

export interface Pass {
  readonly model: Model;
  /** Takes the statistics about these parameters, not about the model. */
  readonly anchor?: Model;
  /** May leave the statistics at 0. */
  readonly likelihoodOnly?: boolean;
  /** Gives the classification entropy in place of `AMBIGUITY`. */
  readonly entropy?: boolean;
  /** Takes each row's own responsibilities, which `AMBIGUITY` and the entropy need. */
  readonly byRow?: boolean;
}

/** Each row's label, or for each component an array of every row's responsibility. */
export type Responsibilities = Float64Array | readonly Float64Array[];

interface StoredBlock {
  readonly weighted: boolean;
  readonly origin: Float64Array | undefined;
  /** Pairs of a tile's first row and its pointer. Tiles of no weight are left out. */
  readonly tiles: readonly number[];
  readonly rows: number;
}

/** Blocks of rows held in wasm memory, as tiles, for pass after pass. Families of one name can share them. */
export class Dataset {
  readonly surveys: Survey[] = [];
  private readonly tile: Tile;
  private readonly blocks: StoredBlock[] = [];
  private end: number;
  /** Where a compact tile is widened. Those are the tiles below `compactEnd`, whose variables are kept as f32. */
  private readonly wide: number;
  private compactEnd = 0;
  /** What the tiles would take if none were compact. */
  private readonly fullBytes: number;

  /** There must be a block, and the blocks must agree in their columns. */
  constructor(emission: Emission, blocks: readonly Rows[], precision: Precision, surveyed: boolean) {
    const instance = Instance.acquire(precision);
    try {
      const tile = tileFor(
        instance,
        emission,
        blocks.reduce((a, b) => (b.table.rows > a.table.rows ? b : a)),
      );
      this.tile = tile;
      this.wide = this.end = aligned(instance.base);
      let bytes = this.end;
      for (const rows of blocks)
        bytes += Math.ceil(rows.table.rows / tile.stride) * tile.bytes(rows.weights !== undefined);
      const compact =
        precision === "f64" &&
        tile.pitch === tile.stride &&
        bytes > LEAST_COMPACT_BYTES &&
        tile.d >= LEAST_COMPACT_COLUMNS &&
        bytes > 8 * tile.bytes(true);
      if (compact) this.compactEnd = this.end += tile.bytes(true);
      this.fullBytes = bytes + this.end - this.wide;
      instance.reserve(compact ? this.fullBytes / 2 : bytes);
      for (const rows of blocks) this.store(emission, rows, surveyed ? emptySurvey(tile.d) : undefined);
    } catch (error) {
      instance.release();
      throw error;
    }
  }

  private store(emission: Emission, rows: Rows, survey: Survey | undefined): void {
    const { tile } = this;
    const weighted = rows.weights !== undefined;
    const count = rows.table.rows;
    const tiles: number[] = [];
    tile.origin = undefined;
    for (let first = 0; first < count; first += tile.stride) {
      const length = Math.min(tile.stride, count - first);
      const compact = this.end === this.compactEnd;
      if (!loadTile(tile, emission, rows, first, length, compact ? this.wide : this.end, survey)) continue;
      tiles.push(first, this.end);
      this.end += compact ? this.keepCompactly(length, weighted) : tile.bytes(weighted);
    }
    this.blocks.push({ weighted, origin: tile.origin, tiles, rows: count });
    if (survey !== undefined) this.surveys.push(survey);
  }

  /** Moves the tile at `wide` to the end, with its variables as f32 if that loses nothing. Returns its bytes there. */
  private keepCompactly(rows: number, weighted: boolean): number {
    const { tile, wide, end } = this;
    const { instance, d } = tile;
    const bytes = tile.bytes(weighted);
    instance.reserve(end + bytes);
    const saved = instance.kernels.narrowColumns(wide, tile.spanOf(rows), d, end) ? (d * COLUMN) / 2 : 0;
    if (saved > 0) this.compactEnd += bytes - saved;
    else instance.reserve(this.fullBytes);
    instance.f64.copyWithin((end + saved) / 8, (wide + 2 * saved) / 8, (wide + bytes) / 8);
    return bytes - saved;
  }

  release(): void {
    this.tile.instance.release();
  }

  /** One fused pass over a block: log-densities, log-sum-exp and weighted sums, tile by tile. */
  summarize(
    specification: Specification,
    block: number,
    { model, anchor = model, likelihoodOnly, entropy, byRow }: Pass,
  ): Float64Array {
    const { tile } = this;
    const { kernels } = tile.instance;
    const stored = this.open(block, model);
    const summed = byRow || anchor !== model ? 0 : stored.rows;
    const [kernel, anchorKernel] = prepareTile(tile, this.end, specification, model, anchor, 0, false, summed);
    for (let t = 0; t < stored.tiles.length; t += 2) {
      this.select(stored, t);
      if (anchor === model && kernel.summarize?.(tile, entropy)) continue;
      kernel.logDensities(tile);
      const plain = !stored.weighted && tile.span === tile.rows * tile.instance.width;
      kernels.logSumExp(tile.joint, tile.span, tile.k, plain ? 0 : tile.weights, tile.summary, tile.cutoff);
      if (entropy) completeEntropy(tile);
      if (likelihoodOnly) continue;
      kernels.scaleRows(tile.joint, tile.span, tile.k, tile.summary + COUNTS * 8);
      anchorKernel.accumulate(tile);
    }
    anchorKernel.finish?.(tile);
    return copyOf(tile.instance.f64, tile.summary / 8, tile.summaryLength);
  }

  /** The summary of block 0 under given responsibilities. It has no log-likelihood. */
  summarizeGiven(specification: Specification, anchor: Model, responsibilities: Responsibilities): Float64Array {
    const { tile } = this;
    const stored = this.open(0, anchor);
    const labelled = responsibilities instanceof Float64Array;
    const [kernel] = prepareTile(tile, this.end, specification, anchor, anchor, 0, labelled);
    const { kernels, real, width } = tile.instance;
    for (let t = 0; t < stored.tiles.length; t += 2) {
      const first = this.select(stored, t);
      if (!kernel.standalone) kernel.logDensities(tile);
      const padded = tile.span / width;
      const weights = tile.weights / width;
      const scales = tile.jointIndex(tile.k);
      for (let j = 0; j < tile.k; j++) real.fill(0, tile.jointIndex(j), tile.jointIndex(j) + padded);
      if (labelled) {
        for (let i = 0, at = tile.jointIndex(0); i < tile.rows; i++)
          real[at + responsibilities[first + i] * tile.stride + i] = 1;
      } else {
        for (const [j, column] of responsibilities.entries())
          real.set(column.subarray(first, first + tile.rows), tile.jointIndex(j));
      }
      real.copyWithin(scales, weights, weights + padded);
      kernels.scaleRows(tile.joint, tile.span, tile.k, tile.summary + COUNTS * 8);
      if (!labelled) {
        // These need not sum to 1, so a row's weight is what they add up to.
        tile.weights = tile.joint + tile.k * COLUMN;
        real.fill(0, scales, scales + padded);
        for (let j = 0; j < tile.k; j++)
          for (let i = 0, at = tile.jointIndex(j); i < padded; i++) real[scales + i] += real[at + i];
      }
      kernel.accumulate(tile);
    }
    kernel.finish?.(tile);
    return copyOf(tile.instance.f64, tile.summary / 8, tile.summaryLength);
  }

  /**
   * Calls `visit` on each tile of a block. Columns 0 to k − 1 of `tile.joint`, times column k, are the weighted
   * responsibilities; column k + 1 holds the log-densities.
   */
  inspect(specification: Specification, block: number, model: Model, visit: (tile: Tile, first: number) => void): void {
    const { tile } = this;
    const { kernels } = tile.instance;
    const stored = this.open(block, model);
    const [kernel] = prepareTile(tile, this.end, specification, model);
    for (let t = 0; t < stored.tiles.length; t += 2) {
      const first = this.select(stored, t);
      kernel.logDensities(tile);
      kernels.logSumExp(tile.joint, tile.span, tile.k, tile.weights, tile.summary, tile.cutoff);
      visit(tile, first);
    }
  }

  private open(block: number, { prior }: Model): StoredBlock {
    const { tile } = this;
    tile.origin = this.blocks[block].origin;
    tile.cutoff = prior ? SHRUNK_CUTOFF : CUTOFF[tile.instance.precision];
    return this.blocks[block];
  }

  private select(stored: StoredBlock, t: number): number {
    const first = stored.tiles[t];
    const { tile, wide } = this;
    const pointer = stored.tiles[t + 1];
    const compact = pointer < this.compactEnd;
    selectTile(tile, compact ? wide : pointer, Math.min(tile.stride, stored.rows - first), stored.weighted);
    if (compact) {
      const { instance, span, d } = tile;
      const saved = (d * COLUMN) / 2;
      instance.kernels.widenColumns(pointer, span, d, wide);
      instance.f64.copyWithin(
        (wide + 2 * saved) / 8,
        (pointer + saved) / 8,
        (pointer + tile.bytes(stored.weighted) - saved) / 8,
      );
    }
    return first;
  }
}
