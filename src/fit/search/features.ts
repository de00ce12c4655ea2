// The sample as points for k-means, in forms that do not depend on the columns' units.

import { triangle } from "../../base/math/cholesky";
import { copyOf, sum, zeros } from "../../base/math/vector";
import { featuresOf } from "../../contract/features";
import type { Batch } from "../../data/rows";
import { cholesky } from "../../wasm/cholesky";
import type { Points } from "../../wasm/kmeans";
import type { Study } from "../study";
import { filledFromNeighbours } from "./donors";

/**
 * Centres each column, and divides it by its standard deviation or, with `byRange`, its range. A column's step, where
 * `steps` gives it, counts as spread too, so that a column of few values does not decide the partition.
 */
export function rescaled({ values: given, weights, d }: Points, byRange = false, steps?: Float64Array): Points {
  const values = zeros(given.length);
  const rows = weights.length;
  const share = 1 / sum(weights);
  for (let a = 0, at = 0; a < d; a++, at += rows) {
    let mean = 0;
    for (let i = 0; i < rows; i++) mean += weights[i] * share * given[at + i];
    let squares = 0;
    let least = Infinity;
    let most = -Infinity;
    for (let i = 0; i < rows; i++) {
      const offset = given[at + i] - mean;
      if (offset < least) least = offset;
      if (offset > most) most = offset;
      squares += weights[i] * offset * offset;
    }
    const scale =
      most > least ? 1 / Math.hypot(byRange ? most - least : Math.sqrt(squares * share), steps?.[a] ?? 0) || 0 : 0;
    for (let i = 0; i < rows; i++) values[at + i] = (given[at + i] - mean) * scale;
  }
  return { values, weights, d };
}

/** Standardised points with their correlations removed, so that a wide direction cannot hide a narrow one. */
export function whiten({ values, weights, d }: Points): Points {
  const rows = weights.length;
  const share = 1 / sum(weights);
  const lower = zeros(triangle(d));
  for (let a = 0, entry = 0; a < d; a++) {
    for (let b = 0; b <= a; b++) {
      let product = 0;
      for (let i = 0; i < rows; i++) product += weights[i] * values[a * rows + i] * values[b * rows + i];
      lower[entry++] = product * share;
    }
  }
  // A redundant column would be pure rounding error once scaled up; a large pivot leaves it near 0 instead.
  cholesky(lower, 0, d, lower, 0, (_, pivot) => (pivot > 1e-13 ? pivot : 1));
  const white = copyOf(values);
  for (let a = 0, entry = 0, at = 0; a < d; a++, at += rows) {
    for (let b = 0; b < a; b++) {
      const factor = lower[entry++];
      for (let i = 0; i < rows; i++) white[at + i] -= factor * white[b * rows + i];
    }
    const scale = 1 / lower[entry++];
    for (let i = 0; i < rows; i++) white[at + i] *= scale;
  }
  return { values: white, weights, d };
}

/** The points at `indices`, with new weights. */
export function pickPoints(
  { values, weights: all, d }: Points,
  indices: readonly number[],
  weights: Float64Array,
): Points {
  const picked = zeros(indices.length * d);
  for (let a = 0, to = 0; a < d; a++) {
    for (let i = 0, from = a * all.length; i < indices.length; i++) picked[to++] = values[from + indices[i]];
  }
  return { values: picked, weights, d };
}

/** The share of each column that is clipped at either end, for a family with heavy tails. */
const CLIPPED = 0.02;

function clip(column: Float64Array): void {
  const sorted = copyOf(column).sort();
  const cut = Math.floor(CLIPPED * sorted.length);
  for (let i = 0; i < column.length; i++)
    column[i] = Math.min(Math.max(column[i], sorted[cut]), sorted[sorted.length - 1 - cut]);
}

/** A little of a group's own spread still counts, for where there are no others. */
const LEFT_OUT = 0.999;

/** The rows that a component has a part in, and that part. */
export interface Members {
  readonly rows: number[];
  readonly responsibilities: number[];
}

export type Space = "raw" | "range" | "standard" | "white";

export class Features {
  /** Row-major, with the gaps filled. */
  readonly rows: Float64Array;
  /** On the family's scale, in the user's units. */
  private readonly spaces: { raw: Points } & Partial<Record<Space, Points>>;
  private readonly steps: Float64Array | undefined;

  constructor({ values: given, weights }: Batch, { d, emission, constraints }: Study) {
    const { starts } = emission;
    this.rows = emission.columns.marginalizes ? filledFromNeighbours(given, d) : given;
    const columns = featuresOf(starts, this.rows, d);
    const values = zeros(weights.length * columns.length);
    for (const [a, column] of columns.entries()) {
      if (starts.heavyTailed) clip(column);
      values.set(column, a * weights.length);
    }
    this.spaces = { raw: { values, weights, d: columns.length } };
    this.steps = starts.scale || starts.features ? undefined : zeros(d).map((_, a) => constraints.profile.step(a));
  }

  /**
   * Gives group j's points, each column in units of its spread within the other groups, so that a direction in which the
   * group is unusually wide stands out. The overall spread would hide it, in a column that also sets groups far apart.
   */
  besideOthers(groups: readonly Members[]): (j: number, weights: Float64Array) => Points {
    const { raw } = this.spaces;
    const { values, weights, d } = raw;
    const [squares, totals, total] = [zeros(groups.length * d), zeros(d), sum(weights)];
    for (let a = 0, at = 0; a < d; a++, at += weights.length) {
      groups.forEach(({ rows, responsibilities }, j) => {
        // About one of the group's own rows, which keeps the digits.
        const origin = values[at + rows[0]];
        let weight = 0;
        let shift = 0;
        let square = 0;
        for (let m = 0; m < rows.length; m++) {
          const own = weights[rows[m]] * responsibilities[m];
          const offset = values[at + rows[m]] - origin;
          weight += own;
          shift += own * offset;
          square += own * offset * offset;
        }
        square = Math.max(0, square - (shift / weight) * shift) || 0;
        squares[j * d + a] = square;
        totals[a] += square;
      });
    }
    return (j, own) => {
      const points = pickPoints(raw, groups[j].rows, own);
      const others = total - LEFT_OUT * sum(own);
      for (let a = 0, at = 0; a < d; a++, at += own.length) {
        const spread = Math.sqrt((totals[a] - LEFT_OUT * squares[j * d + a]) / others);
        const [origin, unit] = [points.values[at], Math.hypot(spread, this.steps?.[a] ?? 0) || Infinity];
        for (let i = at; i < at + own.length; i++) points.values[i] = (points.values[i] - origin) / unit;
      }
      return points;
    };
  }

  in(space: Space): Points {
    this.spaces[space] ??=
      space === "white" ? whiten(this.in("standard")) : rescaled(this.spaces.raw, space === "range", this.steps);
    return this.spaces[space];
  }
}
