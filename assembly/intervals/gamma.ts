// Intervals under the gamma distribution, in v = ln(x / mean), whose log-density is peak − shape·(e^v − 1 − v).
// Where that changes little over the interval it is integrated directly. Elsewhere the probability is a difference of
// incomplete gamma functions, whose derivatives in the shape give the mean of v. See ends.ts.

import { vexp } from "../exp";
import { broadcast, COLUMN, madd, minus, over, plus, splat, times } from "../simd";
import { clamp, decay, FAR, HIGH, LOW, MEASURE, WIDTH } from "./ends";

/** The eight-point Gauss–Legendre rule for a mean over [−1, 1]: each node above 0, then its weight. */
const RULE: usize = memory.data<f64>([
  0.1834346424956498, 0.181341891689181, 0.525532409916329, 0.15685332293894363, 0.7966664774136267,
  0.11119051722668724, 0.9602898564975363, 0.05061426814518813,
]);
/** Both expansions take a few times √shape terms near the mean, and far fewer elsewhere. */
const MOST_TERMS: f64 = 1e6;
const REACH: f64 = 600;

/** e^v − 1 − v, with all its digits near 0. `grown` is e^v. */
@inline
function excess(v: v128, grown: v128): v128 {
  const v2 = times(v, v);
  const low = madd(v2, madd(v, splat(1.0 / 120), splat(1.0 / 24)), madd(v, splat(1.0 / 6), splat(0.5)));
  const high = madd(v2, splat(1.0 / 40320), madd(v, splat(1.0 / 5040), splat(1.0 / 720)));
  const series = times(v2, madd(times(v2, v2), high, low));
  return v128.bitselect(series, minus(minus(grown, splat(1)), v), f64x2.lt(v2, splat(0.001)));
}

/** Set by `tailAt`: the derivative in the shape of its result's logarithm. */
let tailSlope: f64 = 0;

/** The lower or upper incomplete gamma function at t, over t^shape·e^−t. */
function tailAt(shape: f64, t: f64, upper: bool): f64 {
  if (!upper) {
    let term = 1 / shape;
    let sum = term;
    let harmonic = term;
    let slope = term * term;
    for (let n: f64 = 1; term > 1e-17 * sum && n < MOST_TERMS; n++) {
      const reciprocal = 1 / (shape + n);
      term *= t * reciprocal;
      harmonic += reciprocal;
      sum += term;
      slope += term * harmonic;
    }
    tailSlope = -slope / sum;
    return sum;
  }
  // Legendre's continued fraction by Steed's method, with the derivative of each quantity beside it.
  let ratio = 1 / (t - shape + 1);
  let ratioSlope = ratio * ratio;
  let step = ratio;
  let stepSlope = ratioSlope;
  let sum = step;
  let slope = stepSlope;
  for (let n: f64 = 1; abs(step) + 1e-3 * abs(stepSlope) > 1e-16 * sum && n < MOST_TERMS; n++) {
    const carried = n * (shape - n) * ratio;
    const carriedSlope = n * (ratio + (shape - n) * ratioSlope);
    ratio = 1 / (t - shape + 2 * n + 1 + carried);
    ratioSlope = ratio * ratio * (1 - carriedSlope);
    stepSlope = -(carriedSlope * ratio + carried * ratioSlope) * step - carried * ratio * stepSlope;
    step *= -carried * ratio;
    sum += step;
    slope += stepSlope;
  }
  tailSlope = slope / sum;
  return sum;
}

/** A histogram's bucket starts where the last one ended, so the last result is kept. */
let lastShape: f64 = 0;
let lastPoint: f64 = 0;
let lastTail: f64 = 0;

function keptTailAt(shape: f64, t: f64, upper: bool): f64 {
  if (shape !== lastShape || t !== lastPoint) lastTail = tailAt(shape, t, upper);
  lastShape = shape;
  lastPoint = t;
  return lastTail;
}

/** One row by its tails. It writes the power and the rest of its probability, and its two statistics, a column apart. */
function byTails(low: f64, high: f64, shape: f64, peak: f64, meanLog: f64, joint: usize, out: usize): void {
  const v = clamp(f64x2(low, high), REACH);
  const grown = vexp(v);
  const logs = madd(excess(v, grown), splat(-shape), splat(peak));
  const tLow = shape * f64x2.extract_lane(grown, 0);
  const tHigh = shape * f64x2.extract_lane(grown, 1);
  const lowIsUpper = tLow > shape + 3;
  const highIsUpper = tHigh > shape + 3;
  const straddles = highIsUpper && !lowIsUpper;
  // Within one tail, everything is relative to the density at the end nearer the mean, which may underflow.
  const power = straddles ? 0 : lowIsUpper ? f64x2.extract_lane(logs, 0) : f64x2.extract_lane(logs, 1);
  const densities = decay(minus(logs, splat(power)));
  let mass: f64 = straddles ? 1 : 0;
  let logSum = mass * meanLog;
  let excessSum: f64 = 0;
  // An end whose tail is below rounding beside the other's, as an infinite one's is, costs nothing.
  if (low > -FAR / 2 && f64x2.extract_lane(densities, 0) > 1e-22) {
    const tail = f64x2.extract_lane(densities, 0) * keptTailAt(shape, tLow, lowIsUpper) * (lowIsUpper ? 1 : -1);
    mass += tail;
    logSum += tail * (f64x2.extract_lane(v, 0) + tailSlope);
    excessSum += f64x2.extract_lane(densities, 0);
  }
  if (f64x2.extract_lane(densities, 1) > 1e-22) {
    const tail = f64x2.extract_lane(densities, 1) * keptTailAt(shape, tHigh, highIsUpper) * (highIsUpper ? -1 : 1);
    mass += tail;
    logSum += tail * (f64x2.extract_lane(v, 1) + tailSlope);
    excessSum -= f64x2.extract_lane(densities, 1);
  }
  const possible = mass > 0;
  store<f64>(joint, power);
  store<f64>(out, mass);
  store<f64>(out, possible ? excessSum / (shape * mass) : 0, COLUMN);
  store<f64>(out, possible ? logSum / mass : 0, 2 * COLUMN);
}

/** `location` is ln mean, and `meanLog` the mean of v. The statistics are x / mean − 1 and v. */
export function gammaIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  const location = load<f64>(table);
  const shape = load<f64>(table, 8);
  const peak = load<f64>(table, 16);
  const meanLog = load<f64>(table, 24);
  const one = splat(1);
  const steepness = splat(-shape);
  for (let row: usize = 0; row < span; row += 16) {
    const low = minus(v128.load(ends + row, LOW), splat(location));
    const high = minus(v128.load(ends + row, HIGH), splat(location));
    const half = times(v128.load(ends + row, WIDTH), splat(0.5));
    const middle = clamp(times(plus(low, high), splat(0.5)), REACH);
    const grown = vexp(middle);
    // The log-density's slope and the root of its curvature decide whether eight nodes reach double precision.
    const slope = f64x2.abs(times(minus(grown, one), steepness));
    const roughness = madd(f64x2.sqrt(times(grown, splat(shape))), splat(2.5), plus(slope, splat(2)));
    const smooth = f64x2.lt(times(half, roughness), splat(2));
    if (v128.any_true(smooth)) {
      const reach = v128.and(half, smooth);
      // Exact values need no nodes.
      const last = v128.any_true(reach) ? RULE + 64 : RULE;
      let mass = splat(last === RULE ? 1 : 0);
      let growth = splat(0);
      let shift = growth;
      for (let node = RULE; node < last; node += 16) {
        const u = times(reach, broadcast(node));
        const up = vexp(u);
        const rightExcess = excess(u, up);
        const leftExcess = excess(f64x2.neg(u), over(one, up));
        const tilt = times(u, minus(grown, one));
        const right = times(broadcast(node + 8), vexp(times(madd(grown, rightExcess, tilt), steepness)));
        const left = times(broadcast(node + 8), vexp(times(minus(times(grown, leftExcess), tilt), steepness)));
        mass = plus(mass, plus(right, left));
        shift = madd(u, minus(right, left), shift);
        growth = madd(right, rightExcess, madd(left, leftExcess, growth));
      }
      v128.store(joint + row, madd(excess(middle, grown), steepness, splat(peak)));
      v128.store(out + row, times(mass, v128.load(ends + row, MEASURE)));
      v128.store(out + row, madd(grown, over(plus(growth, shift), mass), minus(grown, one)), COLUMN);
      v128.store(out + row, plus(middle, over(shift, mass)), 2 * COLUMN);
    }
    if (!i64x2.extract_lane(smooth, 0)) {
      byTails(f64x2.extract_lane(low, 0), f64x2.extract_lane(high, 0), shape, peak, meanLog, joint + row, out + row);
    }
    if (!i64x2.extract_lane(smooth, 1)) {
      const at = row + 8;
      byTails(f64x2.extract_lane(low, 1), f64x2.extract_lane(high, 1), shape, peak, meanLog, joint + at, out + at);
    }
  }
}
