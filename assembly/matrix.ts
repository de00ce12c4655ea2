// Factorisations of one f64 matrix, each as a series of combinations of rows. `packed` is the matrix, and takes the
// result. `square` is rows of zeros to work in, `line` bytes apart, with room for seven more entries than d.

import { broadcast, IS_DOUBLE, madd, PANEL, storePanel, triangle } from "./simd";

/**
 * Adds to `out` a combination of `depth` rows from `matrix`, whose coefficients are `step` bytes apart.
 * `span` bytes of each row are used, rounded up to a panel. With `lower`, row p is known to be 0 after entry p.
 */
export function combineRows(
  out: usize,
  span: usize,
  matrix: usize,
  line: usize,
  depth: usize,
  coefficients: usize,
  step: usize,
  lower: bool,
): void {
  if (!IS_DOUBLE) return;
  const last = coefficients + depth * step;
  for (const end = out + span; out < end; out += PANEL, matrix += PANEL) {
    let s0 = v128.load(out);
    let s1 = v128.load(out, 16);
    let s2 = v128.load(out, 32);
    let s3 = v128.load(out, 48);
    for (let row = matrix, c = coefficients; c < last; row += line, c += step) {
      const factor = broadcast(c);
      s0 = madd(v128.load(row), factor, s0);
      s1 = madd(v128.load(row, 16), factor, s1);
      s2 = madd(v128.load(row, 32), factor, s2);
      s3 = madd(v128.load(row, 48), factor, s3);
    }
    storePanel(out, s0, s1, s2, s3);
    if (lower) {
      matrix += 8 * line;
      coefficients += 8 * step;
    }
  }
}

/**
 * Cholesky's method from row b on, given the diagonal entry of row b − 1. It stops at a pivot that is not above both
 * `suspect` times its own variance and its entry at `clear`, and returns that row, or else d. The square's d rows are
 * L's columns, and its diagonal is how much of each variance the earlier columns explain.
 */
export function choleskyFrom(
  packed: usize,
  d: usize,
  square: usize,
  line: usize,
  clear: usize,
  suspect: f64,
  b: usize,
  root: f64,
): usize {
  if (!IS_DOUBLE) return 0;
  for (; b < d; b++) {
    const own = square + b * (line + 8);
    const diagonal = packed + (triangle(b) + b) * 8;
    for (let a = b, cell = own - line, entry = diagonal - 8; b && a < d; cell += 8, entry += a * 8) {
      const value = (load<f64>(entry) - load<f64>(cell)) / root;
      store<f64>(cell, value);
      store<f64>(entry, value);
      a++;
    }
    combineRows(own, (d - b) * 8, square + b * 8, line, b, square + b * 8, line, false);
    const pivot = load<f64>(diagonal) - load<f64>(own);
    if (!(pivot > suspect * load<f64>(diagonal) && pivot > load<f64>(clear + b * 8))) break;
    root = Math.sqrt(pivot);
    store<f64>(diagonal, root);
  }
  return b;
}

/** Multiplies `span` bytes by `factor`, and leaves the result at both places. */
function copyScaled(from: usize, span: usize, factor: f64, to: usize): void {
  for (const end = from + span; from < end; from += 8, to += 8) {
    const value = load<f64>(from) * factor;
    store<f64>(from, value);
    store<f64>(to, value);
  }
}

/** From L to L⁻¹, each row of which is a combination of the rows above it. The square has d rows. */
export function invertLower(packed: usize, d: usize, square: usize, line: usize): void {
  if (!IS_DOUBLE) return;
  for (let span: usize = 0, own = square; span < d * 8; span += 8, packed += span, own += line) {
    combineRows(own, span, square, line, span >> 3, packed, 8, true);
    store<f64>(own + span, -1);
    copyScaled(own, span + 8, -1 / load<f64>(packed + span), packed);
  }
}

/** From a lower triangle W to WᵀW. Row a combines W's rows from a on, so the last comes first. The square has 2d rows. */
export function lowerGram(packed: usize, d: usize, square: usize, line: usize): void {
  if (!IS_DOUBLE) return;
  for (let a = d; a--; ) {
    const row = packed + triangle(a) * 8;
    const own = square + a * line;
    copyScaled(row, a * 8 + 8, 1, own);
    combineRows(own + d * line, a * 8 + 8, own, line, d - a, own + a * 8, line, false);
    copyScaled(own + d * line, a * 8 + 8, 1, row);
  }
}
