// Intervals under the exponential and the Weibull. With H for the cumulative hazard and D for its rise over the
// interval, the probability is e^−H(lower)·(1 − e^−D). See ends.ts.

import { vexp } from "../exp";
import { broadcast, COLUMN, larger, madd, minus, over, plus, smaller, splat, times } from "../simd";
import { meanDecays } from "./decays";
import { clamp, HIGH, LOW, MEASURE, storeRow, WIDTH, WORK } from "./ends";

/** e^−D is as good as 0 beyond this. */
const LARGEST_RISE: f64 = 300;
/** Leaves e^z room to be multiplied and summed. */
const LARGEST_POWER: f64 = 250;

/** The first statistic is rate·x. */
export function exponentialIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  const rate = broadcast(table);
  const zero = splat(0);
  const work = ends + WORK;
  for (let row: usize = 0; row < span; row += 16) {
    const width = larger(minus(v128.load(ends + row, HIGH), larger(v128.load(ends + row, LOW), zero)), zero);
    v128.store(work + row, smaller(times(width, rate), splat(LARGEST_RISE)));
  }
  meanDecays(work, span);
  for (let row: usize = 0; row < span; row += 16) {
    const exact = f64x2.eq(v128.load(ends + row, WIDTH), zero);
    const before = times(larger(v128.load(ends + row, LOW), zero), rate);
    const mean = v128.load(work + row, 2 * COLUMN);
    const rest = v128.bitselect(rate, times(v128.load(work + row), mean), exact);
    const possible = f64x2.ge(v128.load(ends + row, HIGH), zero);
    const hazard = plus(before, minus(splat(1), over(v128.load(work + row, COLUMN), mean)));
    storeRow(joint + row, out + row, f64x2.neg(before), v128.and(rest, possible), hazard, zero);
  }
}

/** For z = slope·(y − location), where e^z is the cumulative hazard. The statistics are e^z and z·(1 − e^z). */
export function weibullIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  const location = broadcast(table);
  const slope = broadcast(table + 8);
  const zero = splat(0);
  const one = splat(1);
  const work = ends + WORK;
  for (let row: usize = 0; row < span; row += 16) {
    const givenLow = times(minus(v128.load(ends + row, LOW), location), slope);
    const givenHigh = times(minus(v128.load(ends + row, HIGH), location), slope);
    const givenWidth = times(v128.load(ends + row, WIDTH), slope);
    // The ends are drawn in to where the probability beyond them is below rounding.
    const high = clamp(smaller(givenHigh, plus(larger(givenLow, zero), splat(4))), 1e12);
    const low = clamp(larger(givenLow, minus(smaller(high, zero), splat(40))), 1e12);
    const width = v128.bitselect(givenWidth, minus(high, low), f64x2.lt(givenWidth, one));
    const measure = v128.bitselect(times(v128.load(ends + row, MEASURE), slope), width, f64x2.eq(width, zero));
    storeRow(joint + row, out + row, smaller(high, splat(LARGEST_POWER)), measure, zero, low);
    v128.store(work + row, width);
  }
  meanDecays(work, span);
  for (let row: usize = 0; row < span; row += 16) {
    const after = vexp(larger(v128.load(joint + row), splat(-LARGEST_POWER)));
    const meanHazard = v128.load(work + row, 2 * COLUMN);
    v128.store(out + row, times(after, v128.load(work + row, COLUMN)), COLUMN);
    v128.store(work + row, times(after, times(v128.load(work + row), meanHazard)));
    v128.store(work + row, meanHazard, 3 * COLUMN);
  }
  meanDecays(work, span);
  for (let row: usize = 0; row < span; row += 16) {
    const before = v128.load(out + row, COLUMN);
    const mean = v128.load(work + row, 2 * COLUMN);
    const meanHazard = v128.load(work + row, 3 * COLUMN);
    // D / (e^D − 1), which is 1 at an exact value and 0 at a censored one.
    const bounded = f64x2.lt(v128.load(work + row), splat(LARGEST_RISE));
    const exactness = v128.and(over(v128.load(work + row, COLUMN), mean), bounded);
    const low = v128.load(out + row, 2 * COLUMN);
    const score = madd(low, minus(exactness, before), minus(over(exactness, meanHazard), one));
    const rest = times(v128.load(out + row), times(meanHazard, mean));
    const power = minus(v128.load(joint + row), before);
    storeRow(joint + row, out + row, power, rest, plus(before, minus(one, exactness)), score);
  }
}
