// From checked rows to tiles in wasm memory.

import { MixtureError } from "../base/errors";
import { zeros } from "../base/math/vector";
import type { Emission } from "../contract/emission";
import { supportsOf } from "../contract/family";
import type { Kernel } from "../contract/kernel";
import type { Specification } from "../contract/latent";
import type { Model } from "../contract/model";
import { withPriorOffsets } from "../contract/offsets";
import { firstOutside } from "../contract/support";
import { INTERVAL_COLUMNS } from "../data/intervals";
import type { Rows } from "../data/rows";
import type { SideColumns } from "../data/side";
import { type Survey, surveyTile } from "../data/survey";
import { describeCell } from "../data/table";
import type { Instance } from "../wasm/instance";
import { areFewAndLong, Tile } from "../wasm/layout";
import { needsIntervals, writeEnds, writeStandIns } from "./intervals";

export function tileFor(instance: Instance, emission: Emission, rows: Rows): Tile {
  const side = needsIntervals(emission, rows) ? INTERVAL_COLUMNS : Object.keys(rows.side ?? {});
  const d = rows.table.dimensions;
  const { derived, packed } = emission.columns;
  const tile = new Tile(instance, d, derived?.count(d) ?? 0, side);
  if (packed && !derived && areFewAndLong(rows.table.rows, d))
    tile.pitch = tile.spanOf(rows.table.rows) / instance.width;
  return tile;
}

/**
 * Lays out the workspace from `start`, and writes the tables of the model and of the anchor that statistics are taken
 * about. Returns their kernels. `labelled` says that each row will be given to one component. For `summedRows`,
 * see the capability `intervals`.
 */
export function prepareTile(
  tile: Tile,
  start: number,
  { emission, latent }: Specification,
  model: Model,
  anchor = model,
  extra = 0,
  labelled = false,
  summedRows = 0,
): [kernel: Kernel, anchorKernel: Kernel] {
  const kernelOf = (of: Model): Kernel => {
    const own =
      (tile.side === INTERVAL_COLUMNS && emission.intervals?.(emission, of, summedRows)) || emission.kernel(of);
    return (tile.pitch < tile.stride ? emission.columns.packed : labelled && own.forLabels) || own;
  };
  const kernel = kernelOf(model);
  const anchorKernel = anchor === model ? undefined : kernelOf(anchor);
  tile.layOut(start, model.k, kernel, anchorKernel, extra);
  const { real, width } = tile.instance;
  const offsets = withPriorOffsets(emission, model, latent.logWeights(model));
  kernel.encode(model, offsets, real, tile.table / width, tile);
  anchorKernel?.encode(anchor, latent.logWeights(anchor), real, tile.anchorTable / width, tile);
  return [kernel, anchorKernel ?? kernel];
}

function copyRow(values: Float64Array, at: number, stride: number, columns: number, from: number, to: number): void {
  for (let a = 0; a < columns; a++, at += stride) values[at + to] = values[at + from];
}

function checkSupport(
  emission: Emission,
  rows: Rows,
  first: number,
  count: number,
  values: Float64Array,
  start: number,
  stride: number,
): void {
  for (const [a, support, family] of supportsOf(emission, rows.table.dimensions)) {
    const at = start + a * stride;
    for (let i = 0; i < count; i++) {
      i = firstOutside(support, values, at + i, at + count) - at;
      const isInterval = rows.side?.lower?.[first + i] !== rows.side?.upper?.[first + i];
      if (i === count || rows.weights?.[first + i] === 0 || isInterval) continue;
      throw new MixtureError(
        "invalid-data",
        `${describeCell(rows.rowNumber(first + i), a, rows.fields)} holds ${values[at + i]}, ` +
          `but ${family}() takes only ${support.expected}. ${support.remedy}`,
      );
    }
  }
}

let wideTile: Float64Array | undefined;

/**
 * Writes `count` rows from row `first` as the tile at `pointer`, and adds them to `survey` if there is one.
 * Returns false, with the tile unusable, if none of them has any weight.
 */
export function loadTile(
  tile: Tile,
  emission: Emission,
  rows: Rows,
  first: number,
  count: number,
  pointer: number,
  survey?: Survey,
): boolean {
  const { instance, pitch: stride, d, columns } = tile;
  const { weights, side } = rows;
  const narrow = instance.precision === "f32";
  const stored = columns + (weights === undefined ? 0 : 1);
  if (narrow && (wideTile === undefined || wideTile.length < stored * stride))
    wideTile = new Float64Array(stored * stride);
  const values = narrow ? (wideTile as Float64Array) : instance.f64;
  const at = narrow ? 0 : pointer / 8;

  rows.table.read(first, count, values, at, stride);
  if (survey !== undefined) writeStandIns(emission, rows, first, count, values, at);
  checkSupport(emission, rows, first, count, values, at, stride);

  // Rows of no weight, and the padding, become copies of a real row: 0 × Infinity would spoil the sums.
  let real = 0;
  if (weights !== undefined) {
    while (real < count && weights[first + real] === 0) real++;
    if (real === count) return false;
    for (let i = 0; i < count; i++) {
      values[at + columns * stride + i] = weights[first + i];
      if (weights[first + i] === 0) copyRow(values, at, stride, d, real, i);
    }
  }
  if (survey !== undefined) surveyTile(survey, values, at, stride, count, rows, first);
  emission.columns.derived?.fill(values, at, stride, count, d, narrow ? undefined : instance.kernels, (i) =>
    rows.rowNumber(first + (weights?.[first + i] === 0 ? real : i)),
  );
  let to = at + (columns - tile.side.length) * stride;
  if (tile.side === INTERVAL_COLUMNS) writeEnds(emission, rows, [first, count, real], values, [at, to, stride], survey);
  else {
    for (const name of tile.side) {
      const column = (side as SideColumns)[name];
      for (let i = 0; i < count; i++) values[to + i] = column[first + (weights?.[first + i] === 0 ? real : i)];
      to += stride;
    }
  }
  const padded = tile.spanOf(count) / instance.width;
  for (let i = count; i < padded; i++) {
    copyRow(values, at, stride, columns, real, i);
    if (weights !== undefined) values[at + columns * stride + i] = 0;
  }

  if (narrow) {
    if (emission.columns.shiftable) tile.origin ??= middleOf(values, stride, count, d);
    const out = instance.real;
    for (let a = 0; a < stored; a++) {
      const shift = tile.origin !== undefined && a < d ? tile.origin[a] : 0;
      for (let i = a * stride, end = i + padded, base = pointer / 4; i < end; i++) out[base + i] = values[i] - shift;
    }
  }
  return true;
}

/** Each column's median over three rows, which one outlier cannot move. */
function middleOf(values: Float64Array, stride: number, count: number, d: number): Float64Array {
  return zeros(d).map((_, a) => {
    const [x, y, z] = [0, count >> 1, count - 1].map((i) => values[a * stride + i]);
    return Math.max(Math.min(x, y), Math.min(Math.max(x, y), z));
  });
}

/** Points `tile` at `count` rows stored at `pointer`. */
export function selectTile(tile: Tile, pointer: number, count: number, weighted: boolean): void {
  const previous = tile.weights === tile.ones ? tile.rows : -1;
  tile.x = pointer;
  tile.rows = count;
  tile.span = tile.spanOf(count);
  tile.weights = weighted ? pointer + tile.bytes(false) : tile.ones;
  if (weighted || previous === count) return;
  const { real, width } = tile.instance;
  const at = tile.ones / width;
  for (let i = 0; i < tile.span / width; i++) real[at + i] = i < count ? 1 : 0;
}
