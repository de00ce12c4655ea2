// Intervals under the beta distribution and Student's t, by the quadrature of panels.ts.
//
// The variable is d, the log-odds of x less their mode, whose density is smooth and log-concave whatever the shapes.
// A t with ν degrees of freedom is the same with both shapes ν / 2, for d = 2·asinh(t / √ν).

import { vlog } from "../log";
import { COLUMN, larger, madd, minus, over, plus, smaller, splat, times } from "../simd";
import { meanDecays } from "./decays";
import { FAR, HIGH, LOW, WIDTH, WORK } from "./ends";
import { gaussRule, NODE_SPAN, RULE_BYTES } from "./gauss-rule";
import {
  addPanel,
  beginRow,
  beginSide,
  endRow,
  LOGS,
  MOST_PANELS,
  placeRule,
  smoothLength,
  statisticAt,
  WEIGHTS,
} from "./panels";

/** The table: the two shapes, the mode of the log-odds, and the log-density there. A t adds its centre and 1 / (σ·√ν). */
const ALPHA = 0;
const BETA = 8;
const MODE = 16;
const PEAK = 24;
const CENTRE = 32;
const SLOPE = 40;

const BETA_STATISTICS: usize = 3;
const STUDENT_STATISTICS: usize = 5;
/** Where `meanDecays` works, clear of the statistics. */
const DISTANCES: usize = 8 * NODE_SPAN;

const RULE: usize = memory.data(RULE_BYTES, 16);
gaussRule(Infinity, RULE);

/**
 * With m for the beta's mean, its statistics are x, ln(x / m) and ln((1 − x) / (1 − m)).
 * With v = 1 / (1 + t² / ν), the t's are v·t / √ν, v, 1 − v, v·(1 − v) and −ln v.
 */
function addNodes(panel: usize, span: usize, table: usize, statistics: usize): bool {
  const a = load<f64>(table, ALPHA);
  const b = load<f64>(table, BETA);
  const mean = splat(a / (a + b));
  const rest = splat(b / (a + b));
  const zero = splat(0);
  const one = splat(1);
  for (let p = panel; p < panel + span; p += 16) v128.store(p, f64x2.abs(v128.load(p)), DISTANCES);
  meanDecays(panel + DISTANCES, span);
  for (let p = panel; p < panel + span; p += 16) {
    const d = v128.load(p);
    const below = f64x2.lt(d, zero);
    const decayed = v128.load(p, DISTANCES + COLUMN);
    const lost = times(v128.load(p, DISTANCES), v128.load(p, DISTANCES + 2 * COLUMN));
    const own = v128.bitselect(mean, rest, below);
    // The sum is 1 − own·lost. Near 1, its logarithm gets back what rounding took.
    const sum = madd(own, decayed, v128.bitselect(rest, mean, below));
    const inverse = over(one, sum);
    const rounding = v128.and(times(minus(minus(one, sum), times(own, lost)), inverse), f64x2.gt(sum, splat(0.5)));
    const log = plus(vlog(sum), rounding);
    const logX = minus(smaller(d, zero), log);
    const logRest = f64x2.neg(plus(larger(d, zero), log));
    v128.store(p, madd(splat(a), logX, times(splat(b), logRest)), LOGS);
    if (statistics === BETA_STATISTICS) {
      v128.store(statisticAt(p, 0), times(times(mean, inverse), v128.bitselect(decayed, one, below)));
      v128.store(statisticAt(p, 1), logX);
      v128.store(statisticAt(p, 2), logRest);
    } else {
      const v = times(decayed, times(inverse, inverse));
      const tanh = times(times(lost, inverse), v128.bitselect(splat(-0.5), splat(0.5), below));
      v128.store(statisticAt(p, 0), times(tanh, f64x2.sqrt(v)));
      v128.store(statisticAt(p, 1), v);
      v128.store(statisticAt(p, 2), times(tanh, tanh));
      v128.store(statisticAt(p, 3), times(times(tanh, tanh), v));
      v128.store(statisticAt(p, 4), f64x2.neg(plus(logX, logRest)));
    }
  }
  return addPanel(panel, span, statistics);
}

function lengthAt(d: f64, table: usize): f64 {
  const a = load<f64>(table, ALPHA);
  const b = load<f64>(table, BETA);
  const logOdds = d + load<f64>(table, MODE);
  const odds = Math.exp(-abs(logOdds));
  const small = odds / (1 + odds);
  const slope = (logOdds < 0 ? a : b) - (a + b) * small;
  return smoothLength(slope, (a + b) * small * (1 - small), sqrt(logOdds * logOdds + Math.PI * Math.PI));
}

/** Sums from `low` to `high`. `width` is their distance with all its digits. */
function integrate(panel: usize, table: usize, statistics: usize, low: f64, high: f64, width: f64): void {
  beginSide();
  if (width < Infinity && width <= lengthAt(low, table) && width <= lengthAt(high, table)) {
    placeRule(panel, RULE, low, width);
    addNodes(panel, NODE_SPAN, table, statistics);
    return;
  }
  const start = min(max(0, low), high);
  for (let sign: f64 = -1; sign <= 1; sign += 2) {
    const room = sign < 0 ? start - low : high - start;
    beginSide();
    let done: f64 = 0;
    for (let panels = 0; done < room && panels < MOST_PANELS; panels++) {
      const from = start + sign * done;
      let length = min(lengthAt(from, table), room - done);
      while (length > 1.25 * lengthAt(from + sign * length, table)) length *= 0.7;
      placeRule(panel, RULE, from, sign * length);
      if (!addNodes(panel, NODE_SPAN, table, statistics)) break;
      done = length < room - done ? done + length : room;
    }
  }
}

/** An exact value. `stretch` is the derivative of d. */
function addValue(panel: usize, table: usize, statistics: usize, d: f64, stretch: f64): void {
  v128.store(panel, splat(d));
  v128.store(panel, f64x2(stretch, 0), WEIGHTS);
  addNodes(panel, 16, table, statistics);
}

export function betaIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  const panel = ends + WORK;
  const mode = load<f64>(table, MODE);
  for (let row: usize = 0; row < span; row += 8) {
    const low = max(load<f64>(ends + row, LOW), 0);
    const high = min(load<f64>(ends + row, HIGH), 1);
    const from = Math.log(low / (1 - low)) - mode;
    let constant = load<f64>(table, PEAK);
    beginRow();
    if (low < high) {
      const width = Math.log1p((high - low) / (low * (1 - high)));
      integrate(panel, table, BETA_STATISTICS, from, Math.log(high / (1 - high)) - mode, width);
    } else if (load<f64>(ends + row, WIDTH) === 0 && abs(from) < Infinity) {
      addValue(panel, table, BETA_STATISTICS, from, 1 / (1 - low));
      constant -= Math.log(low);
    }
    endRow(joint + row, out + row, BETA_STATISTICS, constant);
  }
}

/** t / √ν at an end, which is infinite if the end is open. */
function standardized(x: f64, table: usize): f64 {
  return abs(x) < FAR ? (x - load<f64>(table, CENTRE)) * load<f64>(table, SLOPE) : x * Infinity;
}

export function studentIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  const panel = ends + WORK;
  const slope = load<f64>(table, SLOPE);
  for (let row: usize = 0; row < span; row += 8) {
    const low = standardized(load<f64>(ends + row, LOW), table);
    const high = standardized(load<f64>(ends + row, HIGH), table);
    const gap = load<f64>(ends + row, WIDTH) * slope;
    const from = 2 * Math.asinh(low);
    const to = 2 * Math.asinh(high);
    const lowRoot = Math.hypot(1, low);
    let width = to - from;
    // A difference of two asinh is an asinh too, which for ends on one side has no cancellation.
    if (low * high > 0 && width < 1)
      width = 2 * Math.asinh(gap * ((1 + low / high) / (lowRoot + (low / high) * Math.hypot(1, high))));
    beginRow();
    if (gap === 0 && abs(from) < Infinity) addValue(panel, table, STUDENT_STATISTICS, from, (2 * slope) / lowRoot);
    else if (width > 0) integrate(panel, table, STUDENT_STATISTICS, from, to, width);
    endRow(joint + row, out + row, STUDENT_STATISTICS, load<f64>(table, PEAK));
  }
}
