// Factors and inverses of packed matrices (see base/math/cholesky.ts). The sums are taken in assembly/matrix.ts, unless
// the matrix is too small to repay the copy.

import { addOuterProduct, triangle } from "../base/math/cholesky";
import { copyRange } from "../base/math/vector";
import { Square } from "./square";

const LEAST_FOR_WASM = 11;
/** A pivot below this share of its own variance may be rounding error. */
export const SUSPECT = 1e-6;

/** Given a row's pivot (its variance given the earlier rows) and its diagonal entry, returns the pivot to use. */
export type PivotRule = (row: number, pivot: number, diagonal: number) => number;

/**
 * Writes L, with L·Lᵀ the matrix at `matrix[from]`, to `lower[at]`. Returns false if it is not positive definite.
 * `rule` is asked about each pivot that is suspect, or is not above its entry of `clear`, and may read the part of L that
 * comes before it. Where it changes a pivot, the matrix's own diagonal entry is changed to match.
 */
export function cholesky(
  matrix: Float64Array,
  from: number,
  d: number,
  lower: Float64Array,
  at: number,
  rule?: PivotRule,
  clear?: Float64Array,
): boolean {
  const square = d < LEAST_FOR_WASM ? undefined : new Square(d + 1, d, matrix, from, triangle(d));
  let root = 1;
  for (let a = 0, copied = 0; a < d && root > 0; a++) {
    let explained = 0;
    if (square === undefined) {
      for (let b = 0, row = triangle(a), above = at; b < a; b++, above += b) {
        let rest = matrix[from + row + b];
        for (let c = 0; c < b; c++) rest -= lower[at + row + c] * lower[above + c];
        rest /= lower[above + b];
        lower[at + row + b] = rest;
        explained += rest * rest;
      }
    } else {
      const { instance, packed, first, line } = square;
      if (clear && a === 0) copyRange(clear, 0, d, instance.f64, (first + d * line) / 8);
      a = instance.kernels.choleskyFrom(packed, d, first, line, first + d * line, SUSPECT, a, root);
      const done = a < d ? triangle(a) + a : triangle(d);
      copyRange(instance.f64, packed / 8 + copied, done - copied, lower, at + copied);
      if (a === d) break;
      copied = done + 1;
      explained = instance.f64[(first + a * line) / 8 + a];
    }
    const diagonal = from + triangle(a) + a;
    const pivot = matrix[diagonal] - explained;
    if (rule !== undefined && !(pivot > SUSPECT * matrix[diagonal] && pivot > (clear ? clear[a] : 0))) {
      const ruled = rule(a, pivot, matrix[diagonal]);
      if (ruled !== pivot) matrix[diagonal] = explained + ruled;
    }
    root = Math.sqrt(matrix[diagonal] - explained);
    lower[diagonal - from + at] = root;
  }
  square?.instance.release();
  return root > 0;
}

/** Runs a kernel on the triangle at `lower[from]`, and writes the result to `out[at]`. */
function inWasm(
  kernel: "invertLower" | "lowerGram",
  lower: Float64Array,
  from: number,
  d: number,
  out: Float64Array,
  at: number,
): void {
  const { instance, packed, first, line } = new Square(kernel === "lowerGram" ? 2 * d : d, d, lower, from, triangle(d));
  instance.kernels[kernel](packed, d, first, line);
  copyRange(instance.f64, packed / 8, triangle(d), out, at);
  instance.release();
}

/** Replaces the lower triangle at `lower[at]` by its inverse. */
export function invertLower(lower: Float64Array, at: number, d: number): void {
  if (d >= LEAST_FOR_WASM) {
    inWasm("invertLower", lower, at, d, lower, at);
    return;
  }
  for (let a = 0, row = at; a < d; a++, row += a) {
    const reciprocal = 1 / lower[row + a];
    // Row a of the inverse is a combination of the rows above it, which are already inverted.
    for (let b = 0, above = at; b < a; b++, above += b) {
      const factor = -lower[row + b] * reciprocal;
      for (let c = 0; c < b; c++) lower[row + c] += factor * lower[above + c];
      lower[row + b] = factor * lower[above + b];
    }
    lower[row + a] = reciprocal;
  }
}

/** Writes the packed Σ⁻¹ to `out`, from the L⁻¹ at `inverse[at]`. */
export function precisionOf(inverse: Float64Array, at: number, d: number, out: Float64Array): void {
  if (d >= LEAST_FOR_WASM) {
    inWasm("lowerGram", inverse, at, d, out, 0);
    return;
  }
  for (let i = 0; i < out.length; i++) out[i] = 0;
  for (let a = 0; a < d; a++) addOuterProduct(out, 0, a + 1, 1, inverse, at + triangle(a));
}
