// Intervals under a tabulated distribution function. src/families/intervals/tabulated.ts explains the method, and
// mesh.ts there writes the table:
//
//   the scale, the least probability │ for each binary exponent: its count of cells, and their start │ the cells
//
// A cell has the distribution function at its middle as a sum of two doubles, the coefficients of t to t⁸ for t from
// −½ to ½, and then as many moments, to which the rows add.

import { exponent, mantissa, vlog } from "../log";
import { addTo, broadcast, COLUMN, larger, madd, minus, over, plus, splat, times } from "../simd";

const LEAST: usize = 32;
const OCTAVES: usize = 48;
const CELLS: usize = OCTAVES + 2048 * 16;
const CELL: usize = 160;
const MOMENTS: usize = 80;

/** The work columns: for each end, its cell's offset in the low bits, and t. Then weight / probability, and that probability. */
const PLACE: usize = COLUMN;
const UPPER: usize = 2 * COLUMN;
const SCALED: usize = 4 * COLUMN;
const PROBABILITY: usize = 5 * COLUMN;
/** The weights of the rows that the table cannot serve, and 0 for the others. */
const LEFT: usize = 6 * COLUMN;

const CONSTANTS: usize = memory.data<f64>([1, 0.5, Infinity, <f64>CELL]);

/** Finds the cells of a column of ends. See `Scale` in src/families/intervals/scale.ts for u. */
export function locateEnds(ends: usize, span: usize, table: usize, out: usize): void {
  const zero = splat(0);
  const low = broadcast(table);
  const high = broadcast(table + 8);
  const lowGap = broadcast(table + 16);
  const highGap = broadcast(table + 24);
  const divides = load<f64>(table, 8) > -Infinity;
  const one = broadcast(CONSTANTS);
  const half = broadcast(CONSTANTS + 8);
  const exponentBits = broadcast(CONSTANTS + 16);
  const cell = broadcast(CONSTANTS + 24);
  for (const last = ends + span; ends < last; ends += 16, out += 16) {
    const x = v128.load(ends);
    let u = plus(lowGap, larger(zero, minus(x, low)));
    if (divides) u = over(u, plus(highGap, larger(zero, minus(high, x))));
    const first = v128.load(table + ((i32x4.extract_lane(u, 1) >>> 16) & 0x7ff0), OCTAVES);
    const second = v128.load(table + ((i32x4.extract_lane(u, 3) >>> 16) & 0x7ff0), OCTAVES);
    const place = times(v128.or(v128.andnot(u, exponentBits), one), v128.shuffle<f64>(first, second, 0, 2));
    const whole = f64x2.floor(place);
    v128.store(out, madd(whole, cell, v128.shuffle<f64>(first, second, 1, 3)));
    v128.store(out, minus(minus(place, whole), half), PLACE);
  }
}

/** A cell's polynomial at t: its odd terms in one lane, and its even terms in the other. */
@inline
function polynomial(cell: usize, t: v128): v128 {
  const t2 = times(t, t);
  const high = madd(v128.load(cell, 64), t2, v128.load(cell, 48));
  const low = madd(v128.load(cell, 32), t2, v128.load(cell, 16));
  return times(madd(high, times(t2, t2), low), v128.shuffle<f64>(t, t2, 0, 2));
}

/** The lanes add up to a row's probability. */
@inline
function difference(cells: usize, work: usize): v128 {
  const lower = cells + load<u32>(work);
  const upper = cells + load<u32>(work, UPPER);
  const within = minus(polynomial(upper, broadcast(work + UPPER + PLACE)), polynomial(lower, broadcast(work + PLACE)));
  return plus(minus(v128.load(upper), v128.load(lower)), within);
}

/** Adds the log-likelihood of the rows that the table can serve to `sum`. With `plain`, every weight is 1. */
export function lookUpRows(work: usize, span: usize, table: usize, weights: usize, plain: bool, sum: usize): void {
  const cells = table + CELLS;
  let doublings = splat(0);
  let product = splat(1);
  for (let p = work, w = weights; p < work + span; ) {
    // A product of 32 probabilities cannot underflow.
    for (const end = min(work + span, p + 512); p < end; p += 16, w += 16) {
      const first = difference(cells, p);
      const second = difference(cells, p + 8);
      const given = plus(v128.shuffle<f64>(first, second, 0, 2), v128.shuffle<f64>(first, second, 1, 3));
      const weight = v128.load(w);
      const served = f64x2.gt(given, broadcast(table + LEAST));
      const probability = v128.bitselect(given, broadcast(CONSTANTS), served);
      v128.store(p, v128.and(over(weight, probability), served), SCALED);
      v128.store(p, probability, PROBABILITY);
      v128.store(p, v128.andnot(weight, served), LEFT);
      product = times(product, probability);
    }
    doublings = plus(doublings, exponent(product));
    product = mantissa(product);
  }
  let logs = plain ? madd(doublings, splat(Math.LN2), vlog(product)) : splat(0);
  for (let row: usize = 0; !plain && row < span; row += 16)
    logs = madd(v128.load(weights + row), vlog(v128.load(work + row, PROBABILITY)), logs);
  addTo(sum, logs);
}

/** `terms` is a row's q·t and q·t². */
@inline
function addPowers(moments: usize, q: v128, terms: v128, t2: v128): void {
  v128.store(moments, plus(v128.load(moments), q));
  v128.store(moments, plus(v128.load(moments, 16), terms), 16);
  terms = times(terms, t2);
  v128.store(moments, plus(v128.load(moments, 32), terms), 32);
  terms = times(terms, t2);
  v128.store(moments, plus(v128.load(moments, 48), terms), 48);
  v128.store(moments, madd(terms, t2, v128.load(moments, 64)), 64);
}

/** Adds q times the powers of t to the cells of two rows' ends. */
@inline
function addEnds(moments: usize, work: usize, q: v128): void {
  const t = v128.load(work, PLACE);
  const t2 = times(t, t);
  const odd = times(q, t);
  const even = times(q, t2);
  const first = moments + load<u32>(work);
  const second = moments + load<u32>(work, 8);
  addPowers(first, v128.shuffle<f64>(q, q, 0, 0), v128.shuffle<f64>(odd, even, 0, 2), v128.shuffle<f64>(t2, t2, 0, 0));
  addPowers(second, v128.shuffle<f64>(q, q, 1, 1), v128.shuffle<f64>(odd, even, 1, 3), v128.shuffle<f64>(t2, t2, 1, 1));
}

/** Adds each row's weight / probability, times the powers of t, to its upper cell, and takes the like from its lower. */
export function addMoments(work: usize, span: usize, table: usize): void {
  const moments = table + CELLS + MOMENTS;
  for (let p = work; p < work + span; p += 16) {
    const scaled = v128.load(p, SCALED);
    addEnds(moments, p + UPPER, scaled);
    addEnds(moments, p, f64x2.neg(scaled));
  }
}

export function anyLeft(work: usize, span: usize): bool {
  let left = splat(0);
  for (let p = work; p < work + span; p += 16) left = v128.or(left, v128.load(p, LEFT));
  return v128.any_true(left);
}

/**
 * Moves the rows that are left, either the exact ones or the intervals, to the tile `out`, which holds `count` rows.
 * Their last two columns are the ends, and their weights follow. It stops if `out` fills, and returns the new count.
 */
export function gatherRows(
  x: usize,
  span: usize,
  columns: usize,
  work: usize,
  exact: bool,
  out: usize,
  count: usize,
): usize {
  const width = columns * COLUMN;
  let to = out + count * 8;
  // Every row is copied and only some are kept, since a branch here could not be predicted.
  for (let row: usize = 0; row < span && to < out + COLUMN; row += 8) {
    const weight = load<u64>(work + row, LEFT);
    const isExact = load<f64>(x + row + width - COLUMN) === load<f64>(x + row + width - 2 * COLUMN);
    const kept = <u32>(weight !== 0) & <u32>(isExact === exact);
    for (let at: usize = 0; at < width; at += COLUMN) store<u64>(to + at, load<u64>(x + row + at));
    store<u64>(to + width, weight);
    store<u64>(work + row, weight & (<u64>kept - 1), LEFT);
    to += kept << 3;
  }
  return (to - out) >> 3;
}
