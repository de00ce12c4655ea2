// When passes run in f32, which has twice the lanes.

import type { Model } from "../contract/model";
import type { Study } from "./study";

/** Squares of anything in this range, and sums of them, are normal numbers in f32. */
const SINGLE_RANGE = 1e12;
/** Products for each value and for the whole pass, below which loading the rows again costs more than f32 saves. */
const LEAST_PER_VALUE = 60;
const LEAST_PER_PASS = 3e5;

/** Whether f32 has the digits for this model. */
export function suitsFloat32({ emission, constraints: { profile } }: Study, model: Model): boolean {
  const { min, max, weight, rows } = profile.survey;
  const within = (value: number): boolean => value < SINGLE_RANGE && value > 1 / SINGLE_RANGE;
  const spanOf = (a: number): number => (emission.columns.shiftable ? max[a] - min[a] || 1 : Math.max(-min[a], max[a]));
  return (
    min.every((_, a) => within(spanOf(a))) &&
    within((weight / rows) ** 2) &&
    model.bounds === undefined &&
    !profile.survey.intervalWeight &&
    (emission.rounding?.suitsFloat32?.(model, profile) ?? true)
  );
}

/** Whether a run that was not told its precision should climb in f32. Diagonal kernels have quicker ways in f64. */
export function repaysFloat32({ emission, settings, d }: Study, rows: number, k: number): boolean {
  const perValue = emission.starts.cost(d) / d;
  const isDear = perValue > 4 && k * perValue >= LEAST_PER_VALUE && rows * d * k * perValue >= LEAST_PER_PASS;
  return settings.mayNarrow && isDear && !emission.local && !emission.standIn;
}
