// The rows of a job, as copies that the caller can no longer change and that can be handed to another thread.

import { range } from "../../base/math/vector";
import type { Rows } from "../../data/rows";
import { mapSide, type SideColumns } from "../../data/side";
import { type Table, toTable } from "../../data/table";
import { splitIntoBlocks } from "../../em/shard";
import { type List, share, unshare } from "./shared";

/** One block of rows. */
export interface Block {
  /** The index of its first row in the caller's data. */
  readonly first: number;
  readonly dimensions: number;
  readonly fields: readonly string[] | undefined;
  /** Column-major. In float32 if that loses nothing. */
  readonly values: List;
  readonly weights: Float64Array | undefined;
  readonly side: SideColumns | undefined;
}

/** Rows are read a few at a time, which keeps them in the cache while they are turned into columns. */
const VALUES_PER_READ = 2 ** 15;
/** A smaller block is not worth narrowing. */
const LEAST_NARROWED = 2 ** 16;

/** The table's columns in float32, or undefined at the first value that would be rounded. */
function narrowColumns(table: Table, step: number): Float32Array | undefined {
  const { rows, dimensions } = table;
  const piece = new Float64Array(step * dimensions);
  let values: Float32Array | undefined;
  for (let first = 0; first < rows; first += step) {
    const count = Math.min(step, rows - first);
    table.read(first, count, piece, 0, count);
    for (let i = 0; i < count * dimensions; i++)
      if (Math.fround(piece[i]) !== piece[i] && !Number.isNaN(piece[i])) return undefined;
    values ??= new Float32Array(rows * dimensions);
    for (let a = 0, from = 0; a < dimensions; a++)
      for (let to = a * rows + first, end = to + count; to < end; to++) values[to] = piece[from++];
  }
  return values;
}

function copyColumns(table: Table): List {
  const { rows, dimensions } = table;
  const step = Math.ceil(VALUES_PER_READ / dimensions);
  const narrow = rows * dimensions >= LEAST_NARROWED ? narrowColumns(table, step) : undefined;
  if (narrow) return narrow;
  const values = new Float64Array(rows * dimensions);
  for (let first = 0; first < rows; first += step) table.read(first, Math.min(step, rows - first), values, first, rows);
  return values;
}

function copyBlock({ table, weights, side, fields, rowNumber }: Rows): Block {
  return {
    first: rowNumber(0),
    dimensions: table.dimensions,
    fields,
    values: copyColumns(table),
    weights: weights?.slice(),
    side: mapSide(side, (column) => column.slice()),
  };
}

function mapLists(block: Block, change: <Own extends List>(list: Own) => Own): Block {
  const { values, weights, side } = block;
  return { ...block, values: change(values), weights: weights && change(weights), side: mapSide(side, change) };
}

function listsOf({ values, weights, side }: Block): (List | undefined)[] {
  return [values, weights, ...Object.values(side ?? {})];
}

/** All of a call's rows, as they were when it was made, held until its turn comes. */
export class Snapshot {
  private readonly blocks: Block[];

  constructor(rows: Rows) {
    // A bad value throws while it is being copied, so nothing is shared until all are copied.
    const copies = splitIntoBlocks(rows).map(copyBlock);
    this.blocks = copies.map((block) => mapLists(block, share));
  }

  /** Empties the snapshot into blocks that nobody else holds, which may therefore be transferred. */
  take(): Block[] {
    return this.blocks
      .splice(0)
      .map((block) => mapLists(block, (list) => (unshare(list) ? list : (list.slice() as typeof list))));
  }

  /** Lets go of whatever was not taken. */
  release(): void {
    for (const list of this.blocks.splice(0).flatMap(listsOf)) if (list) unshare(list);
  }
}

export function buffersOf(block: Block): ArrayBufferLike[] {
  return listsOf(block).flatMap((list) => list?.buffer ?? []);
}

/** The values were checked as they were copied, so a NaN among them is one that the caller allowed. */
export function rowsOf({ first, dimensions, fields, values, weights, side }: Block): Rows {
  const count = values.length / dimensions;
  const columns = range(dimensions).map((a) => values.subarray(a * count, (a + 1) * count));
  const table = toTable({ columns }, { allowMissing: true });
  return { table, weights, side, fields, rowNumber: (index) => first + index };
}
