import { MixtureError } from "../base/errors";
import { indexPassing } from "../base/math/random";
import { zeros } from "../base/math/vector";
import type { Survey } from "./survey";

/** Outside this range, squares and their sums leave double precision. */
const WIDEST = 1e120;
const NARROWEST = 1e-120;
/** A floor's standard deviation, as a share of the column's finest step. */
const FLOOR_SHARE = 0.01;
/** Gaps below this share of a column's range are not told from ties. */
const FINEST_SHARE = 1e-30;
/** A constant column has no scale to take a floor from. */
const CONSTANT_VARIANCE = 1e-12;

const RECENT = 128;
const STEP_ROWS = 256;
/** Intervals are not rounded values, so their step only keeps a component's width above 0. It is this share of their spacing. */
const BINNED_STEP = 1e-4;

function nearestIndex(levels: Float64Array, value: number): number {
  const i = indexPassing(levels, levels.length, value);
  return i > 0 && value - levels[i - 1] < levels[i] - value ? i - 1 : i;
}

/** Each column's centre, scale and resolution, taken once before iterating. The bounds on components come from it. */
export class Profile {
  readonly survey: Survey;
  private drawn: Float64Array | (() => Float64Array);
  private readonly levelsByColumn: (Float64Array | undefined)[] = [];
  private readonly steps: (number | undefined)[] = [];

  private clear: Float64Array | undefined;
  private finest: number | undefined;
  private usualVariance: number | undefined;

  constructor(survey: Survey, sample: Float64Array | (() => Float64Array), fields?: readonly string[]) {
    this.survey = survey;
    this.drawn = sample;
    if (!(survey.weight < 1e50 && survey.weight > 1e-50)) {
      throw new MixtureError("out-of-range", `sampleWeights sum to ${survey.weight}. Rescale them to count rows.`);
    }
    survey.min.forEach((min, a) => {
      const max = survey.max[a];
      if (min > max) {
        throw new MixtureError(
          "invalid-data",
          `Column ${fields ? JSON.stringify(fields[a]) : a} is missing in every row, so nothing can be learnt of it. Leave it out.`,
        );
      }
      if (Math.max(-min, max) <= WIDEST && (min === max || max - min >= NARROWEST)) return;
      throw new MixtureError(
        "out-of-range",
        `Column ${a} runs from ${min} to ${max}, so its variance would ${max - min < NARROWEST && max > min ? "underflow" : "overflow"}. ` +
          `Rescale it to a spread between ${NARROWEST} and ${WIDEST}.`,
      );
    });
  }

  /** Some of the rows (all, if there are few), row-major. They may be drawn only now, since healthy fits never ask. */
  get sample(): Float64Array {
    if (typeof this.drawn === "function") this.drawn = this.drawn();
    return this.drawn;
  }

  /** The profile of some of the columns, in that order. Its floors are this profile's. */
  over(columns: readonly number[]): Profile {
    const d = this.survey.mean.length;
    const survey = Object.entries(this.survey).map(([key, value]) => [
      key,
      typeof value === "object" ? Float64Array.from(columns, (a) => value[a]) : value,
    ]);
    const sample = (): Float64Array => {
      const kept: number[] = [];
      for (let at = 0; at < this.sample.length; at += d) {
        const row = columns.map((a) => this.sample[at + a]);
        if (!row.every(Number.isNaN)) for (const value of row) kept.push(value);
      }
      return Float64Array.from(kept);
    };
    return Object.assign(new Profile(Object.fromEntries(survey), sample), {
      step: (a: number) => this.step(columns[a]),
      nearest: (a: number, value: number) => this.nearest(columns[a], value),
      floored: (a: number, variance: number, mean: number) => this.floored(columns[a], variance, mean),
    });
  }

  /** Whether every row is an interval. The likelihood then allows for the data's resolution by itself. */
  get isBinned(): boolean {
    return (this.survey.intervalWeight ?? 0) >= this.survey.weight * (1 - 1e-12);
  }

  isConstant(a: number): boolean {
    return this.survey.min[a] === this.survey.max[a];
  }

  /** The least difference between two of the column's values: the step of its grid, if it has one. */
  step(a: number): number {
    let step = this.steps[a];
    if (step === undefined) {
      // A few rows show the step of a column with many values, and sorting them all would cost as much as a small fit.
      const every = Math.floor(this.sample.length / this.survey.mean.length / STEP_ROWS);
      const few = every > 1 ? this.distinctValues(a, every) : undefined;
      const levels = few !== undefined && few.length > STEP_ROWS / 2 ? few : this.levels(a);
      step = this.survey.max[a] - this.survey.min[a];
      for (let i = 1; i < levels.length; i++) step = Math.min(step, levels[i] - levels[i - 1]);
      if (this.isBinned) step *= BINNED_STEP;
      this.steps[a] = step;
    }
    return step;
  }

  /**
   * The variance of the error in rounding to the column's step. A constant column shows no step, so it is taken to be
   * known to within its own size or, if that is 0, the other columns' median standard deviation.
   */
  rounding(a: number): number {
    if (!this.isConstant(a)) return Math.max(this.step(a) ** 2 / 12, this.floor(a));
    if (this.usualVariance === undefined) {
      const variances = this.survey.variance.filter((_, b) => !this.isConstant(b)).sort();
      this.usualVariance = variances[variances.length >> 1] || 1;
    }
    return Math.max((this.survey.max[a] ** 2 || this.usualVariance) / 12, 1e-290);
  }

  /** The column of least variance that is not constant, if there is one. */
  finestColumn(): number {
    const { variance } = this.survey;
    this.finest ??= variance.reduce(
      (best, own, a) => (!this.isConstant(a) && (this.isConstant(best) || own < variance[best]) ? a : best),
      0,
    );
    return this.finest;
  }

  /** Whether, in every column, a good share of neighbouring values are one step apart. */
  isGridded(): boolean {
    // Bins are a grid however they are spaced.
    if ((this.survey.intervalWeight ?? 0) > this.survey.censoredWeight * (1 + 1e-9)) return true;
    return this.survey.mean.every((_, a) => {
      const levels = this.levels(a);
      const adjacent = levels.filter((level, i) => i > 0 && level - levels[i - 1] < 1.5 * this.step(a));
      return 4 * adjacent.length >= levels.length - 1;
    });
  }

  /** The distance from the value nearest `value` to its closer neighbour. */
  stepNear(a: number, value: number): number {
    const levels = this.levels(a);
    const i = nearestIndex(levels, value);
    return Math.min(
      i > 0 ? levels[i] - levels[i - 1] : Infinity,
      i + 1 < levels.length ? levels[i + 1] - levels[i] : Infinity,
    );
  }

  /** A value that the column really holds, near `value`. */
  nearest(a: number, value: number): number {
    const levels = this.levels(a);
    const known = [levels[nearestIndex(levels, value)], this.survey.min[a], this.survey.max[a]];
    return known.reduce((best, next) => (Math.abs(next - value) < Math.abs(best - value) ? next : best));
  }

  /** The least variance a component may have in the column: far below anything that distinct values can show. */
  floor(a: number): number {
    if (this.isConstant(a)) return Math.max(CONSTANT_VARIANCE, this.lastBitVariance(this.survey.max[a]));
    const least = FLOOR_SHARE ** 2 * Math.min(this.step(a) ** 2, this.survey.variance[a]);
    return Math.max(least, 1e-40 * this.survey.variance[a], 1e-290);
  }

  /** The larger of `variance` and the floor near `mean`. Healthy variances return before any sorting. */
  floored(a: number, variance: number, mean: number): number {
    const least = Math.max(variance, this.lastBitVariance(mean));
    const clear = least > FLOOR_SHARE ** 2 * this.survey.variance[a] + 1e-290 && !this.isConstant(a);
    return clear ? least : Math.max(least, this.floor(a));
  }

  /** For each column, a variance above which no component among the data is floored. */
  clearOfFloors(): Float64Array {
    const { min, max, variance } = this.survey;
    this.clear ??= variance.map((own, a) =>
      this.isConstant(a)
        ? Infinity
        : FLOOR_SHARE ** 2 * own + 1e-290 + this.lastBitVariance(2 * Math.max(-min[a], max[a])),
    );
    return this.clear;
  }

  /** A mean is only known to its last bits, so a component narrower than those would lose its own rows. */
  private lastBitVariance(mean: number): number {
    return (Number.EPSILON * mean) ** 2;
  }

  /** The distinct values of the sample, in order. */
  levels(a: number): Float64Array {
    this.levelsByColumn[a] ??= this.distinctValues(a, 1);
    return this.levelsByColumn[a];
  }

  /** The distinct values in every so many rows, in order. Those that differ as 0.1 + 0.2 and 0.3 do are one. */
  private distinctValues(a: number, every: number): Float64Array {
    const d = this.survey.mean.length;
    const { sample } = this;
    const rows = Math.floor(sample.length / d / every);
    const [column, recent] = [zeros(rows), zeros(RECENT).fill(Number.NaN)];
    const { min, max } = this.survey;
    const slotsPerUnit = (RECENT - 1) / (max[a] - min[a]);
    let kept = 0;
    // Most repeats are dropped before the sort, by remembering the last value seen in each part of the range.
    for (let i = 0; i < rows; i++) {
      const value = sample[i * every * d + a];
      const slot = ((value - min[a]) * slotsPerUnit) & (RECENT - 1);
      if (recent[slot] !== value) column[kept++] = recent[slot] = value;
    }
    // Missing values sort last, and pass no comparison.
    const sorted = column.subarray(0, kept).sort();
    const least = FINEST_SHARE * (max[a] - min[a]);
    let count = Math.min(1, sorted.length);
    for (let i = 1; i < sorted.length; i++) {
      if (sorted[i] - sorted[count - 1] > Math.max(least, 4 * Number.EPSILON * Math.abs(sorted[i])))
        sorted[count++] = sorted[i];
    }
    return sorted.subarray(0, count);
  }
}
