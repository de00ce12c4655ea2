// For kernels that work on single rows, with lanes across the variables. In f64 only.

import { COLUMN, splat, times } from "./simd";

/** The bytes of a row of d variables, padded to whole vectors. */
@inline
export function rowBytes(d: usize): usize {
  return ((d + 1) >> 1) << 4;
}

/** Two variables of the row at `x`: that in the column there, and that `step` bytes on. */
@inline
export function pairAt(x: usize, step: usize): v128 {
  return v128.load64_lane(x + step, v128.load64_zero(x), 1);
}

/** Copies the row that starts at `x` in a tile, times `scale`, to one run. The padding repeats its last variable. */
export function copyRow(x: usize, d: usize, scale: f64, out: usize): void {
  const factor = splat(scale);
  for (; d > 1; d -= 2, x += 2 * COLUMN, out += 16) v128.store(out, times(pairAt(x, COLUMN), factor));
  if (d) v128.store(out, times(pairAt(x, 0), factor));
}

@inline
export function add(sum: usize, value: f64): void {
  store<f64>(sum, load<f64>(sum) + value);
}

/** Adds the products of eight pairs of 16-bit integers to four sums. */
@inline
export function addDot(sum: v128, a: v128, b: v128): v128 {
  return i32x4.add(sum, i32x4.dot_i16x8_s(a, b));
}
