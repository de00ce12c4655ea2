// Many diagonal Gaussians, of which few are near any one row. Each row gets a list of those that can matter to it, from
// its component's neighbours or else from bounds on them all. Only those listed are taken exactly.

import { copyRow, rowBytes } from "../rows";
import { COLUMN, splat } from "../simd";
import { boundAll, LIKELIEST, readStrip, STRIP } from "./bounds";
import { d, k, logJoint, setComponents, summarizeRow } from "./exact";
import { listNeighbours } from "./neighbours";

/** The byte offsets of the rows that the neighbours' lists have not served, and what each is multiplied by. */
const PLACES: usize = memory.data(<i32>(COLUMN / 2 + 4 * STRIP), 16);
const SCALES: usize = memory.data(<i32>(COLUMN + 8 * STRIP), 16);
/** Per row of a strip: its likeliest component's log-density, the least bound that can matter, and the end of its list. */
const TOPS: usize = memory.data(128, 16);
const BARS: usize = memory.data(64, 16);
const ENDS: usize = memory.data(64, 16);

// The tile in hand. See `screenTile`.
let cutoff: f64 = 0;
let joint: usize = 0;
let weights: usize = 0;
let summary: usize = 0;
let sums: usize = 0;
/** The strip's rows, each in one run. */
let rows: usize = 0;
/** k × STRIP upper bounds, in f32. */
let bounds: usize = 0;
/** Per row, room for k components in 16 bits. */
let lists: usize = 0;
/** The log-densities of one list. */
let exact: usize = 0;

@inline
function reachesBars(j: usize, lanes: usize): i32 {
  return i32x4.bitmask(f32x4.ge(v128.load(bounds + j * 64 + lanes), v128.load(BARS + lanes))) << (<i32>(lanes >> 2));
}

/** Lists the components that may lie within the cutoff of the best, for the first `count` rows. Returns how many in all. */
function shortlist(count: usize, peak: f64): usize {
  for (let i: usize = 0; i < STRIP; i++) {
    const top = i < count ? logJoint(rows + i * rowBytes(d), load<u32>(LIKELIEST + 4 * i)) : Infinity;
    store<f64>(TOPS + 8 * i, top);
    store<f32>(BARS + 4 * i, <f32>(top - peak + cutoff));
    store<u32>(ENDS + 4 * i, <u32>(lists + 2 * k * i));
  }
  let listed: usize = 0;
  for (let j: usize = 0; j < k; j++) {
    let near = reachesBars(j, 0) | reachesBars(j, 16) | reachesBars(j, 32) | reachesBars(j, 48);
    for (; near; near &= near - 1, listed++) {
      const end = ENDS + 4 * <usize>ctz(near);
      store<u16>(load<u32>(end), <u16>j);
      store<u32>(end, load<u32>(end) + 2);
    }
  }
  return listed;
}

/** Hands on the `exact` log-densities of the row at `place`. */
function finishRow(row: usize, place: usize, list: usize, length: usize): void {
  if (joint) {
    for (let m: usize = 0; m < length; m++)
      store<f64>(joint + <usize>load<u16>(list + 2 * m) * COLUMN + place, load<f64>(exact + 8 * m));
    return;
  }
  const weight = load<f64>(weights + place);
  if (weight > 0) summarizeRow(row, list, exact, length, weight, cutoff, summary, sums);
}

function clearJoint(span: usize): void {
  for (let column = joint; joint && column < joint + k * COLUMN; column += COLUMN)
    for (let p = column; p < column + span; p += 16) v128.store(p, splat(-Infinity));
}

/**
 * With `logDensities`, does what `diagonalLogJoint` does, but leaves −∞ in entries more than `least` below their row's
 * largest. With 0 for it, takes the tile's whole pass: adds to the summary at `totals`, and to any `moments`.
 * Rows are divided by the column `lengths`, and looked up in `index`, unless those are 0.
 * Returns false, having done neither, if the first rows have too many components near them for screening to pay.
 */
export function screenTile(
  x: usize,
  lengths: usize,
  span: usize,
  dimensions: usize,
  components: usize,
  table: usize,
  coarse: usize,
  index: usize,
  round: bool,
  least: f64,
  scratch: usize,
  logDensities: usize,
  rowWeights: usize,
  totals: usize,
  moments: usize,
): bool {
  setComponents(dimensions, components, table);
  cutoff = least;
  joint = logDensities;
  weights = rowWeights;
  summary = totals;
  sums = moments;
  const line = rowBytes(d);
  const integers = scratch;
  bounds = integers + 4 * line;
  rows = bounds + k * 64;
  exact = rows + STRIP * line;
  lists = exact + (k + 2) * 8;

  let left: usize = 0;
  let served: usize = 0;
  for (let place: usize = 0; place < span; place += 8) {
    const scale = lengths ? 1 / load<f64>(lengths + place) : 1;
    // Guesses that mostly fail only add to the work.
    if (index && left < served + 4) {
      copyRow(x + place, d, scale, rows);
      const length = listNeighbours(rows, index, lists, exact);
      if (length) {
        if (!served++) clearJoint(span);
        finishRow(rows, place, lists, length);
        continue;
      }
    }
    store<u32>(PLACES + 4 * left, <u32>place);
    store<f64>(SCALES + 8 * left++, scale);
  }
  memory.fill(PLACES + 4 * left, 0, 4 * STRIP);

  for (let first: usize = 0; first < left; first += STRIP) {
    const count = min(STRIP, left - first);
    readStrip(x, PLACES + 4 * first, SCALES + 8 * first, coarse + 8, rows, integers);
    boundAll(round, coarse + 8 + 2 * line, integers, bounds);
    const listed = shortlist(count, load<f64>(coarse));
    if (first + served === 0) {
      // Beside the full pass's, a listed component costs three times as much per variable, and more to set up.
      if (<u64>listed * 3 * (d + 20) > <u64>count * k * (d + 4)) return false;
      clearJoint(span);
    }
    for (let i: usize = 0; i < count; i++) {
      const row = rows + i * line;
      const list = lists + 2 * k * i;
      const length = (<usize>load<u32>(ENDS + 4 * i) - list) >> 1;
      for (let m: usize = 0; m < length; m++) {
        const j = <usize>load<u16>(list + 2 * m);
        store<f64>(exact + 8 * m, j === load<u32>(LIKELIEST + 4 * i) ? load<f64>(TOPS + 8 * i) : logJoint(row, j));
      }
      finishRow(row, load<u32>(PLACES + 4 * (first + i)), list, length);
    }
  }
  return true;
}
