// What the gamma, log-normal and Weibull have in common: values above 0, a column of ln x, two parameters, and a
// component that can collapse on one value. Widths here are relative: standard deviations of ln x.

import type { Columns, Geometry } from "../../contract/emission";
import type { Constraints } from "../../contract/m-step";
import type { Components } from "../../contract/model";
import type { Spread } from "../../contract/spread";
import type { Profile } from "../../data/profile";
import { gridExcess } from "./resolution";
import { leastShrunkWidth, relativeRounding, restoreAboveFloor } from "./width";

/** ln x carries rounding error, which must stay small beside any component. */
const NARROWEST = 1e-11;

/** The least width that a component may have: far below anything that distinct values can show. */
function leastWidth(profile: Profile): number {
  return profile.isConstant(0) ? 1e-6 : Math.max(NARROWEST, (0.01 * profile.step(0)) / profile.survey.max[0]);
}

/** The larger of `width` and the floor. Ordinary widths return before any sorting. */
export function flooredWidth(width: number, profile: Profile): number {
  return width > 0.01 ? width : Math.max(width || 0, leastWidth(profile));
}

/**
 * The width that component j gets, if its rows have `width` about `centre`. In a shrunk fit it is no less than the
 * rounding, nor than the others' if it has too few rows. `widthOf` gives the anchor's widths.
 */
export function constrainedWidth(
  width: number,
  centre: number,
  next: Components,
  anchor: Components,
  widthOf: Measure,
  j: number,
  constraints: Constraints,
): number {
  const floored = flooredWidth(width, constraints.profile);
  if (!constraints.shrinking) return floored;
  const earlier = (i: number): number => widthOf(anchor.values, 2 * i);
  return Math.max(floored, leastShrunkWidth(relativeRounding(centre, constraints), earlier, 2, next, j, constraints));
}

/** The mean and standard deviation of ln x, roughly. */
export function logMoments(profile: Profile): [mean: number, sd: number] {
  const { sample } = profile;
  let [mean, squares] = [0, 0];
  for (let i = 0; i < sample.length; i++) {
    const offset = Math.log(sample[i]) - mean;
    mean += offset / (i + 1);
    squares += (offset * offset * i) / (i + 1);
  }
  return [mean, flooredWidth(Math.sqrt(squares / sample.length), profile)];
}

/** The parameters are `values[at]` and `values[at + 1]`. */
export type Measure = (values: Float64Array, at: number) => number;

export const POSITIVE_COLUMNS: Columns = {
  univariate: true,
  support: {
    // Number.MIN_VALUE. A bundler keeps an object that reads a property, even if nothing uses it.
    least: 5e-324,
    expected: "values above 0",
    remedy: "Leave the row out, or use exponential() for 0, or normal() for values below it.",
  },
  derived: {
    count: () => 1,
    fill(tile, at, stride, rows, _, kernels) {
      kernels?.logColumn(at * 8, rows * 8, (at + stride) * 8);
      // The kernel takes normal numbers only.
      const least = kernels === undefined ? Infinity : 2 ** -1022;
      for (let i = at; i < at + rows; i++) if (tile[i] < least) tile[i + stride] = Math.log(tile[i]);
    },
  },
};

/** `logCentre` is about the mean of ln x, and `width` is not a number above 0 if the parameters are not valid. */
export function positiveCore(logCentre: Measure, width: Measure): { spread: Spread; restore: Geometry["restore"] } {
  const widthOf = ({ values }: Components, j: number): number => width(values, 2 * j);
  const centreOf = ({ values }: Components, j: number): number => logCentre(values, 2 * j);
  return {
    spread: {
      rowsAbsorbed: () => 2,
      logWidth: (model, j) => Math.log(widthOf(model, j)),
      unresolved(model, j, _, profile) {
        if (profile.isConstant(0)) return 0;
        // A step of the data's grid, on the scale of ln x. The cell about the least value reaches down to 0.
        return gridExcess(widthOf(model, j) ** 2, Math.min(1, profile.step(0) / Math.exp(centreOf(model, j))));
      },
    },
    restore: restoreAboveFloor((model, j, near, constraints) => {
      const own = widthOf(model, j);
      const floored =
        own !== widthOf(near, j) &&
        constrainedWidth(own, Math.exp(centreOf(model, j)), near, near, width, j, constraints) !== own;
      return !floored && own > 0 && own < Infinity && Math.abs(centreOf(model, j)) < 700;
    }),
  };
}
