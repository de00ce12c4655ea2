// Four rows' log-densities under a factor analyser, roughly: the diagonal part in f32, and the factors' in 16 bits.
// src/families/gaussian/analyser/row-table.ts derives the slack.

import { addDot } from "../rows";
import { minus, times } from "../simd";
import { coarseOf, factors, headOf, line, table } from "./table";

/** The length in integers of a whitened row, and of a unit row of U. Their product fits in 32 bits. */
const UNIT: f32 = 32000;
/** Adding this leaves the nearest integer in a float's low bits. */
const ROUNDER: usize = memory.data<f32>([12582912]);
const SCALE: usize = memory.data(4, 4);
/** Per row: |y|², and then the lower and upper bounds. */
const SQUARES: usize = memory.data(16, 16);
export const LOWER: usize = memory.data(32, 16);
export const UPPER: usize = memory.data(32, 16);

/** Writes the row to `out` in f32, about the components' centre and in their common units. */
export function narrow(row: usize, out: usize): void {
  const bytes = line;
  for (let p = table, end = row + bytes; row < end; row += 16, p += 16, out += 8)
    v128.store64_lane(
      out,
      f32x4.demote_f64x2_zero(times(minus(v128.load(row), v128.load(p)), v128.load(p + bytes))),
      0,
    );
}

/** Writes the narrowed row's y, scaled to length UNIT, to every fourth vector of `integers`. Returns |y|². */
function whiten(row: usize, coarse: usize, y: usize, integers: usize): f32 {
  const bytes = line / 2;
  let s0 = f32x4.splat(0);
  let s1 = s0;
  for (let p = y, end = y + bytes; p < end; p += 32, row += 32, coarse += 32) {
    const y0 = f32x4.mul(f32x4.sub(v128.load(row), v128.load(coarse)), v128.load(coarse + bytes));
    const y1 = f32x4.mul(f32x4.sub(v128.load(row, 16), v128.load(coarse, 16)), v128.load(coarse + bytes, 16));
    v128.store(p, y0);
    v128.store(p, y1, 16);
    s0 = f32x4.add(s0, f32x4.mul(y0, y0));
    s1 = f32x4.add(s1, f32x4.mul(y1, y1));
  }
  const squares = f32x4.extract_lane(folded(f32x4.add(s0, s1)), 0);
  // Through memory, or V8 takes the square root again in every turn of the loop.
  store<f32>(SCALE, UNIT / sqrt(squares));
  const scale = v128.load32_splat(SCALE);
  const rounder = v128.load32_splat(ROUNDER);
  for (const end = y + bytes; y < end; y += 32, integers += 64) {
    const low = i32x4.sub(f32x4.add(f32x4.mul(v128.load(y), scale), rounder), rounder);
    const high = i32x4.sub(f32x4.add(f32x4.mul(v128.load(y, 16), scale), rounder), rounder);
    v128.store(integers, i16x8.narrow_i32x4_s(low, high));
  }
  return squares;
}

@inline
function folded(v: v128): v128 {
  const pairs = f32x4.add(v, v128.shuffle<f32>(v, v, 2, 3, 0, 1));
  return f32x4.add(pairs, v128.shuffle<f32>(pairs, pairs, 1, 0, 3, 2));
}

/** The square of each vector's total. */
@inline
function squaredTotals(a: v128, b: v128, c: v128, e: v128): v128 {
  const ab = i32x4.add(v128.shuffle<i32>(a, b, 0, 4, 1, 5), v128.shuffle<i32>(a, b, 2, 6, 3, 7));
  const ce = i32x4.add(v128.shuffle<i32>(c, e, 0, 4, 1, 5), v128.shuffle<i32>(c, e, 2, 6, 3, 7));
  const sums = f32x4.convert_i32x4_s(i32x4.add(v128.shuffle<i64>(ab, ce, 0, 2), v128.shuffle<i64>(ab, ce, 1, 3)));
  return f32x4.mul(sums, sums);
}

/** For each of the four, the share of |y|² that the factors explain. */
function explained(integers: usize, u: usize): v128 {
  const bytes = line / 4;
  let squares = f32x4.splat(0);
  for (let f: usize = 0; f < factors; f += 2, u += bytes) {
    let s0 = i32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let t0 = s0;
    let t1 = s0;
    let t2 = s0;
    let t3 = s0;
    let p = integers;
    const end = u + bytes;
    do {
      const first = v128.load(u);
      const second = v128.load(u + bytes);
      const y0 = v128.load(p);
      const y1 = v128.load(p, 16);
      const y2 = v128.load(p, 32);
      const y3 = v128.load(p, 48);
      s0 = addDot(s0, y0, first);
      t0 = addDot(t0, y0, second);
      s1 = addDot(s1, y1, first);
      t1 = addDot(t1, y1, second);
      s2 = addDot(s2, y2, first);
      t2 = addDot(t2, y2, second);
      s3 = addDot(s3, y3, first);
      t3 = addDot(t3, y3, second);
      p += 64;
      u += 16;
    } while (u < end);
    squares = f32x4.add(squares, f32x4.add(squaredTotals(s0, s1, s2, s3), squaredTotals(t0, t1, t2, t3)));
  }
  return f32x4.mul(squares, f32x4.splat(1 / (UNIT * UNIT * UNIT * UNIT)));
}

/** Fills LOWER and UPPER for the four narrowed `rows` under component j. An overflow leaves NaN. `work` is two lines. */
export function bound(rows: usize, j: usize, work: usize): void {
  const coarse = coarseOf(j);
  const head = headOf(j);
  for (let i: usize = 0; i < 4; i++)
    store<f32>(SQUARES + 4 * i, whiten(rows + (i * line) / 2, coarse, work + line, work + 16 * i));
  v128.store(work, explained(work, coarse + line));
  for (let i: usize = 0; i < 4; i++) {
    const squares = <f64>load<f32>(SQUARES + 4 * i);
    const estimate = load<f64>(head) - (squares * (1 - <f64>load<f32>(work + 4 * i))) / 2;
    const slack = load<f64>(head, 8) + load<f64>(head, 16) * squares;
    store<f64>(LOWER + 8 * i, squares < Infinity ? estimate - slack : NaN);
    store<f64>(UPPER + 8 * i, squares < Infinity ? estimate + slack : NaN);
  }
}
