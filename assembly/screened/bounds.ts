// Distances in 16-bit integers, eight to an instruction, which bound every log-density of a strip of rows from above.
// src/families/gaussian/screened/coarse.ts derives the bound, and describes its table.

import { addDot, pairAt, rowBytes } from "../rows";
import { broadcast, COLUMN, larger, minus, plus, smaller, splat, times } from "../simd";
import { d, k } from "./exact";

/** Four vectors, each with a pair of variables of four rows. */
export const STRIP: usize = 16;
const LARGEST: f64 = 16383;
/** Adding this leaves the nearest integer in a double's low bits. */
const ROUNDER: f64 = 6755399441055744;

/** Per row: its likeliest component by the bounds, and that bound. */
export const LIKELIEST: usize = memory.data(64, 16);
const HIGHEST: usize = memory.data(64, 16);
/** Per row, its squared length on the grid. */
const SQUARES: usize = memory.data(64, 16);

/** Copies a pair of variables to `out`, and returns their places on the grid. */
@inline
function readPair(x: usize, step: usize, scale: usize, out: usize, centres: v128, steps: v128): v128 {
  const pair = times(pairAt(x, step), broadcast(scale));
  v128.store(out, pair);
  return plus(smaller(larger(times(minus(pair, centres), steps), splat(-LARGEST)), splat(LARGEST)), splat(ROUNDER));
}

/** Writes the rows at the STRIP byte offsets `places`, times their `scales`, each in one run and as `integers`. */
export function readStrip(x: usize, places: usize, scales: usize, grid: usize, rows: usize, integers: usize): void {
  const line = rowBytes(d);
  for (let a: usize = 0; a < d; a += 2, x += 2 * COLUMN, grid += 16, rows += 16) {
    const centres = v128.load(grid);
    const steps = v128.load(grid + line);
    const step = a + 1 < d ? COLUMN : 0;
    for (let i: usize = 0, out = rows; i < STRIP; i += 4, out += 4 * line, integers += 16) {
      const place = places + 4 * i;
      const scale = scales + 8 * i;
      const r0 = readPair(x + load<u32>(place), step, scale, out, centres, steps);
      const r1 = readPair(x + load<u32>(place, 4), step, scale + 8, out + line, centres, steps);
      const r2 = readPair(x + load<u32>(place, 8), step, scale + 16, out + 2 * line, centres, steps);
      const r3 = readPair(x + load<u32>(place, 12), step, scale + 24, out + 3 * line, centres, steps);
      v128.store(
        integers,
        i16x8.narrow_i32x4_s(v128.shuffle<i32>(r0, r1, 0, 2, 4, 6), v128.shuffle<i32>(r2, r3, 0, 2, 4, 6)),
      );
    }
  }
}

/** offset·scale / 2¹⁵, rounded. No scale is negative, so the two instructions agree, and the relaxed one is quicker. */
@inline
function scaled(offset: v128, scale: v128): v128 {
  if (ASC_FEATURE_RELAXED_SIMD) return i16x8.relaxed_q15mulr_s(offset, scale);
  return i16x8.q15mulr_sat_s(offset, scale);
}

@inline
function addSquares(sum: v128, pair: v128, mean: v128, scale: v128): v128 {
  const z = scaled(i16x8.sub(pair, mean), scale);
  return addDot(sum, z, z);
}

/** Stores four rows' bounds, and keeps each one's highest so far. */
@inline
function keepBounds(squares: v128, line: usize, j: usize, lanes: usize, bounds: usize): void {
  const bound = f32x4.sub(
    v128.load32_splat(line),
    f32x4.mul(f32x4.convert_i32x4_s(squares), v128.load32_splat(line, 4)),
  );
  const best = v128.load(HIGHEST + lanes);
  v128.store(bounds + lanes, bound);
  v128.store(HIGHEST + lanes, f32x4.pmax(best, bound));
  // Indices only rise, so a maximum does the work of a select.
  v128.store(
    LIKELIEST + lanes,
    i32x4.max_s(v128.load(LIKELIEST + lanes), v128.and(i32x4.splat(<i32>j), f32x4.gt(bound, best))),
  );
}

@inline
function boundScaled(line: usize, integers: usize, bounds: usize): void {
  const end = integers + 4 * rowBytes(d);
  for (let j: usize = 0; j < k; j++, bounds += 64) {
    let s0 = i32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let entry = line + 8;
    let p = integers;
    do {
      const mean = v128.load32_splat(entry);
      const scale = v128.load32_splat(entry, 4);
      s0 = addSquares(s0, v128.load(p), mean, scale);
      s1 = addSquares(s1, v128.load(p, 16), mean, scale);
      s2 = addSquares(s2, v128.load(p, 32), mean, scale);
      s3 = addSquares(s3, v128.load(p, 48), mean, scale);
      entry += 8;
      p += 64;
    } while (p < end);
    keepBounds(s0, line, j, 0, bounds);
    keepBounds(s1, line, j, 16, bounds);
    keepBounds(s2, line, j, 32, bounds);
    keepBounds(s3, line, j, 48, bounds);
    line = entry;
  }
}

/** |x|² + |μ|² − 2·μ·x, two components at a time. It is exact in integers, and overflows as the sum of squares would. */
function boundRound(line: usize, integers: usize, bounds: usize): void {
  const end = integers + 4 * rowBytes(d);
  const lineBytes = rowBytes(d) / 2 + 8;
  for (let lanes: usize = 0; lanes < 64; lanes += 16) {
    let squares = i32x4.splat(0);
    for (let p = integers + lanes; p < end; p += 64) squares = addDot(squares, v128.load(p), v128.load(p));
    v128.store(SQUARES + lanes, squares);
  }
  for (let j: usize = 0; j < k; j += 2, line += 2 * lineBytes, bounds += 128) {
    const step = j + 1 < k ? lineBytes : 0;
    let s0 = v128.load32_splat(line, 12);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let t0 = v128.load32_splat(line + step, 12);
    let t1 = t0;
    let t2 = t0;
    let t3 = t0;
    let entry = line + 8;
    let p = integers;
    do {
      const first = v128.load32_splat(entry);
      const second = v128.load32_splat(entry + step);
      const x0 = v128.load(p);
      const x1 = v128.load(p, 16);
      const x2 = v128.load(p, 32);
      const x3 = v128.load(p, 48);
      s0 = addDot(s0, x0, first);
      t0 = addDot(t0, x0, second);
      s1 = addDot(s1, x1, first);
      t1 = addDot(t1, x1, second);
      s2 = addDot(s2, x2, first);
      t2 = addDot(t2, x2, second);
      s3 = addDot(s3, x3, first);
      t3 = addDot(t3, x3, second);
      entry += 8;
      p += 64;
    } while (p < end);
    keepRound(s0, s1, s2, s3, line, j, bounds);
    if (step) keepRound(t0, t1, t2, t3, line + step, j + 1, bounds + 64);
  }
}

@inline
function keepRound(s0: v128, s1: v128, s2: v128, s3: v128, line: usize, j: usize, bounds: usize): void {
  keepBounds(i32x4.add(s0, v128.load(SQUARES)), line, j, 0, bounds);
  keepBounds(i32x4.add(s1, v128.load(SQUARES, 16)), line, j, 16, bounds);
  keepBounds(i32x4.add(s2, v128.load(SQUARES, 32)), line, j, 32, bounds);
  keepBounds(i32x4.add(s3, v128.load(SQUARES, 48)), line, j, 48, bounds);
}

/** Writes k × STRIP `bounds`, in f32. With `round`, a component has one variance for all columns, and no scales. */
export function boundAll(round: bool, lines: usize, integers: usize, bounds: usize): void {
  for (let lanes: usize = 0; lanes < 64; lanes += 16) {
    v128.store(HIGHEST + lanes, f32x4.splat(-Infinity));
    v128.store(LIKELIEST + lanes, i32x4.splat(0));
  }
  if (round) boundRound(lines, integers, bounds);
  else boundScaled(lines, integers, bounds);
}
