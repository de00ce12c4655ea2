// What the kernels for intervals share. They are for f64, and take one component at a time.
//
// Each reads the four columns that `prepareEnds` writes. Once `addLogs` has followed it, `joint` holds
// offset + ln P(lower < X ≤ upper), and the columns at `out` hold 1, and the means of some statistics given that X lies in
// the interval. An exact value is the limit of a narrow interval, with its density in
// place of the probability.

import { vexp } from "../exp";
import { vlog } from "../log";
import { broadcast, COLUMN, larger, madd, minus, over, plus, smaller, splat, times } from "../simd";

/** The ends and their distance, on the family's scale. The distance has its own column, to keep its digits. */
export const LOW: usize = 0;
export const HIGH: usize = COLUMN;
export const WIDTH: usize = 2 * COLUMN;
/** What multiplies a mean density on that scale: the width, the change of scale at an exact value, or 0 outside the support. */
export const MEASURE: usize = 3 * COLUMN;

/** Then come four columns to work in. A long chain of operations is cut into several loops, whose turns can overlap. */
export const WORK: usize = 4 * COLUMN;

/** Stands for infinity, so that differences and products stay finite. */
export const FAR: f64 = 1e200;
/** Last come a logarithm just short of FAR's, and the width below which a difference of logarithms loses digits. */
const CONSTANTS: usize = memory.data<f64>([FAR, 1, 460, 0.02]);

/** `ends` has the columns lower and upper. A row whose ends are equal has the exact value in `x`. */
export function prepareEnds(x: usize, ends: usize, span: usize, out: usize): void {
  const far = broadcast(CONSTANTS);
  const one = broadcast(CONSTANTS + 8);
  for (let row: usize = 0; row < span; row += 16) {
    const value = v128.load(x + row);
    const exact = f64x2.eq(v128.load(ends + row), v128.load(ends + row, COLUMN));
    const low = larger(v128.bitselect(value, v128.load(ends + row), exact), f64x2.neg(far));
    const high = smaller(v128.bitselect(value, v128.load(ends + row, COLUMN), exact), far);
    v128.store(out + row, low, LOW);
    v128.store(out + row, high, HIGH);
    v128.store(out + row, minus(high, low), WIDTH);
    v128.store(out + row, v128.bitselect(one, minus(high, low), exact), MEASURE);
    v128.store(out + row, plus(high, low), WORK);
  }
}

/** Replaces each x of a column by ln x, or by −FAR where x is not above 0. */
function logsInPlace(column: usize, span: usize): void {
  for (let p = column; p < column + span; p += 16) {
    const x = v128.load(p);
    v128.store(p, v128.bitselect(vlog(x), splat(-FAR), f64x2.gt(x, splat(0))));
  }
}

/** Takes the columns that `prepareEnds` wrote to the scale of ln x. */
export function logEnds(out: usize, span: usize): void {
  const far = broadcast(CONSTANTS);
  const one = broadcast(CONSTANTS + 8);
  logsInPlace(out + LOW, span);
  logsInPlace(out + HIGH, span);
  for (let p = out; p < out + span; p += 16) {
    const low = v128.load(p, LOW);
    const high = v128.bitselect(v128.load(p, HIGH), far, f64x2.lt(v128.load(p, HIGH), broadcast(CONSTANTS + 16)));
    let width = minus(high, low);
    let measure = width;
    const close = f64x2.lt(width, broadcast(CONSTANTS + 24));
    if (v128.any_true(close)) {
      // ln(high / low) is 2·atanh s, where s is their difference over their sum. At an exact x, 2 / sum is 1 / x.
      const scale = over(splat(2), v128.load(p, WORK));
      const twice = times(v128.load(p, WIDTH), scale);
      const s2 = times(times(twice, twice), splat(0.25));
      const series = madd(s2, madd(s2, madd(s2, splat(1.0 / 7), splat(0.2)), splat(1.0 / 3)), one);
      const possible = f64x2.gt(low, f64x2.neg(far));
      width = v128.bitselect(v128.and(times(twice, series), possible), width, close);
      measure = v128.bitselect(v128.and(times(times(v128.load(p, MEASURE), scale), series), possible), measure, close);
    }
    v128.store(p, high, HIGH);
    v128.store(p, width, WIDTH);
    v128.store(p, measure, MEASURE);
  }
}

@inline
export function clamp(x: v128, reach: f64): v128 {
  return smaller(larger(x, splat(-reach)), splat(reach));
}

/** e^x for x ≤ 0. It stops at e^−300, which is as good as 0 and keeps products of two from being denormal. */
@inline
export function decay(x: v128): v128 {
  return vexp(larger(x, splat(-300)));
}

/** Replaces each x ≤ 0 in some columns by its `decay`. */
export function decayColumns(column: usize, span: usize, count: usize): void {
  for (const end = column + count * COLUMN; column < end; column += COLUMN) {
    for (let p = column; p < column + span; p += 32) {
      const first = decay(v128.load(p));
      const second = decay(v128.load(p, 16));
      v128.store(p, first);
      v128.store(p, second, 16);
    }
  }
}

/** Writes a row's results, for `addLogs` to finish. Its log-probability is `power` + ln `rest`. */
@inline
export function storeRow(joint: usize, out: usize, power: v128, rest: v128, first: v128, second: v128): void {
  v128.store(joint, power);
  v128.store(out, rest);
  v128.store(out, first, COLUMN);
  v128.store(out, second, 2 * COLUMN);
}

/** Adds the offset and `logs`, those of the first column at `out`, to `joint`. Then fills that column with 1. */
export function addLogs(joint: usize, span: usize, offset: f64, out: usize, logs: usize): void {
  const constant = splat(offset);
  const one = broadcast(CONSTANTS + 8);
  for (let row: usize = 0; row < span; row += 16) {
    const log = v128.bitselect(v128.load(logs + row), splat(-Infinity), f64x2.gt(v128.load(out + row), splat(0)));
    v128.store(joint + row, plus(log, plus(v128.load(joint + row), constant)));
    v128.store(out + row, one);
  }
}
