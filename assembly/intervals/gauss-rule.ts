// Gauss's twelve-point rule for the mean over [−1, 1] of N evenly spaced values. Its nodes are the roots of a discrete
// Chebyshev polynomial. With N infinite that is Legendre's, and the mean is an integral.

import { madd, minus, over, splat, times } from "../simd";

export const NODES: usize = 12;
/** The bytes of one number for each node. */
export const NODE_SPAN: usize = NODES * 8;
export const RULE_BYTES = 2 * 12 * 8;
/** The nodes of an integral, roughly. From these Newton's method converges for any N of 32 or more. */
const GUESSES: usize = memory.data<f64>([-0.98, -0.9, -0.77, -0.587, -0.368, -0.125]);

/** Writes the nodes in rising order to `rule`, and then their weights. */
export function gaussRule(count: f64, rule: usize): void {
  for (let at: usize = 0; at < NODE_SPAN / 2; at += 16) {
    let t = v128.load(GUESSES + at);
    let weight = t;
    for (let round = 0; round < 6; round++) {
      // The monic polynomials and their derivatives, by the three-term recurrence.
      let before = splat(1);
      let value = t;
      let slopeBefore = splat(0);
      let slope = splat(1);
      let norm: f64 = 1;
      for (let n: f64 = 1; n < <f64>NODES; n++) {
        const step = (n * n * (1 - (n * n) / (count * count))) / (4 * n * n - 1);
        const next = minus(times(t, value), times(before, splat(step)));
        const nextSlope = minus(madd(t, slope, value), times(slopeBefore, splat(step)));
        before = value;
        value = next;
        slopeBefore = slope;
        slope = nextSlope;
        norm *= step;
      }
      weight = over(splat(norm), times(before, slope));
      t = minus(t, over(value, slope));
    }
    const mirror = rule + NODE_SPAN - 16 - at;
    v128.store(rule + at, t);
    v128.store(rule + at, weight, NODE_SPAN);
    v128.store(mirror, f64x2.neg(v128.shuffle<f64>(t, t, 1, 0)));
    v128.store(mirror, v128.shuffle<f64>(weight, weight, 1, 0), NODE_SPAN);
  }
}
