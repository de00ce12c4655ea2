import type { Distribution } from "../../contract/distribution";

/**
 * A rising map from a mixture's support to the numbers u above 0. A double's exponent then cuts the support into
 * octaves, which shrink towards its ends and grow into its tails.
 *
 * u = (lowGap + max(x − low, 0)) / (highGap + max(high − x, 0)).
 */
export class Scale {
  readonly numbers: readonly [low: number, high: number, lowGap: number, highGap: number];

  constructor(parts: readonly Distribution[]) {
    const least = Math.min(...parts.map((part) => part.least));
    const most = Math.max(...parts.map((part) => part.most));
    if (least > -Infinity) this.numbers = most < Infinity ? [least, most, 0, 0] : [least, -Infinity, 0, 1];
    else {
      // Round numbers keep the cells in place from one iteration to the next.
      const unit = 2 ** Math.round(Math.log2(Math.min(...parts.map(({ width }) => width))));
      const centre = unit * Math.round(parts.reduce((total, { mode }) => total + mode / parts.length, 0) / unit);
      this.numbers = [centre, centre, unit, unit];
    }
  }

  forward(x: number): number {
    const [low, high, lowGap, highGap] = this.numbers;
    return (lowGap + Math.max(x - low, 0)) / (highGap + Math.max(high - x, 0));
  }

  back(u: number): number {
    const { 0: low, 1: high, 2: unit } = this.numbers;
    if (unit > 0) return low + unit * (u < 1 ? 1 - 1 / u : u - 1);
    return high > low ? low + (high - low) * (u / (1 + u)) : low + u;
  }

  /** dx / du. */
  stretch(u: number): number {
    const { 0: low, 1: high, 2: unit } = this.numbers;
    if (unit > 0) return u < 1 ? unit / (u * u) : unit;
    return high > low ? (high - low) / ((1 + u) * (1 + u)) : 1;
  }
}
