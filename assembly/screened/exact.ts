// One row against a few diagonal Gaussians, in f64. `table` is that of `diagonalLogJoint`.

import { vexp } from "../exp";
import { vlog } from "../log";
import { add } from "../rows";
import { larger, madd, minus, plus, splat, times, total } from "../simd";

const HALF_ULP = f64.EPSILON / 4;

export let d: usize = 0;
export let k: usize = 0;
let table: usize = 0;

export function setComponents(dimensions: usize, components: usize, diagonal: usize): void {
  d = dimensions;
  k = components;
  table = diagonal;
}

/** Component j's peak, then its means and its factors. */
@inline
export function lineOf(j: usize): usize {
  return table + j * (16 * d + 8);
}

export function logJoint(row: usize, j: usize): f64 {
  const line = d * 8;
  let mean = lineOf(j) + 8;
  let rest = load<f64>(mean - 8);
  let s0 = splat(0);
  let s1 = s0;
  const end = row + line;
  for (; row + 32 <= end; row += 32, mean += 32) {
    const z0 = minus(v128.load(row), v128.load(mean));
    const z1 = minus(v128.load(row, 16), v128.load(mean, 16));
    s0 = madd(times(z0, v128.load(mean + line)), z0, s0);
    s1 = madd(times(z1, v128.load(mean + line, 16)), z1, s1);
  }
  for (; row < end; row += 8, mean += 8) {
    const z = load<f64>(row) - load<f64>(mean);
    rest += z * load<f64>(mean + line) * z;
  }
  return rest + total(plus(s0, s1));
}

/** Adds one row to component j's moments, as `diagonalMoments` would. */
function addRow(row: usize, j: usize, weight: f64, sums: usize): void {
  const line = d * 8;
  const end = row + line;
  const r = splat(weight);
  let mean = lineOf(j) + 8;
  for (sums += j * 2 * line; row + 16 <= end; row += 16, mean += 16, sums += 16) {
    const z = minus(v128.load(row), v128.load(mean));
    const weighted = times(z, r);
    v128.store(sums, plus(v128.load(sums), weighted));
    v128.store(sums + line, madd(weighted, z, v128.load(sums + line)));
  }
  if (row === end) return;
  const z = load<f64>(row) - load<f64>(mean);
  add(sums, weight * z);
  add(sums + line, weight * z * z);
}

/**
 * Adds a row to the summary, given the `length` log-densities at `exact`, of the components at `list`.
 * With 0 for `sums`, it adds the row's entropy in place of its ambiguity, and nothing more.
 */
export function summarizeRow(
  row: usize,
  list: usize,
  exact: usize,
  length: usize,
  weight: f64,
  cutoff: f64,
  summary: usize,
  sums: usize,
): void {
  let top = length ? load<f64>(exact) : -Infinity;
  let sum: f64 = 1;
  let gaps = splat(0);
  if (length === 1) store<f64>(exact, 1);
  else {
    for (let m: usize = 1; m < length; m++) top = max(top, load<f64>(exact + 8 * m));
    store<f64>(exact + 8 * length, -Infinity);
    let pair = splat(0);
    for (let p = exact; p < exact + 8 * length; p += 16) {
      const gap = minus(v128.load(p), splat(top));
      const ratio = v128.and(vexp(gap), f64x2.gt(gap, splat(cutoff)));
      v128.store(p, ratio);
      pair = plus(pair, ratio);
      gaps = madd(ratio, larger(gap, splat(cutoff)), gaps);
    }
    sum = total(pair);
  }
  const logSum = sum === 1 ? 0 : f64x2.extract_lane(vlog(splat(sum)), 0);
  add(summary, weight * (top + logSum));
  add(summary + 8, weight * (sums ? logSum : logSum - total(gaps) / sum));
  if (!sums) return;
  for (let m: usize = 0, share = weight / sum; m < length; m++) {
    const j = <usize>load<u16>(list + 2 * m);
    const responsibility = share * load<f64>(exact + 8 * m);
    const count = summary + 16 + 8 * j;
    // Most rows listed would change no bit of a component's sums. This bounds the row's squared distance from it.
    const farthest = 2 * (load<f64>(lineOf(j)) - top - cutoff) + 1;
    if (responsibility === 0 || responsibility * farthest < HALF_ULP * load<f64>(count)) continue;
    add(count, responsibility);
    addRow(row, j, responsibility, sums);
  }
}
