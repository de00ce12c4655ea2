// The rows that a search works on: how many, and their drawing.

import type { Emission } from "../contract/emission";
import { foldRows } from "../data/fold";
import { groupByPattern } from "../data/patterns";
import { batchRows } from "../data/rows";
import type { Survey } from "../data/survey";
import { ask, type Program, type Sample } from "../em/queries";
import type { Settings } from "./options";

export interface DrawnSample extends Sample {
  /** The weight that each draw stands for, or 0 if these are all the rows. A row drawn twice has twice that. */
  readonly perDraw: number;
}

const MOST_SAMPLE_VALUES = 2 ** 22;

/** The rows to sample, given the number wanted. */
export function sampleSize(wanted: number, rows: number, k: number, d: number): number {
  const affordable = Math.ceil(Math.min(wanted, Math.max(MOST_SAMPLE_VALUES / d, 10 * k)));
  // A sample of more than half the rows saves too little to be worth its noise.
  return rows < 2 * affordable ? Number.MAX_SAFE_INTEGER : affordable;
}

/** A pass on the sample costs k times its rows, so past this k each component gets fewer of them. */
export const MANY_COMPONENTS = 64;

/** Enough rows to show k clusters of uneven sizes. The search draws more if these leave it in doubt. */
export function firstSampleSize({ schema, adapt }: Emission, k: number, d: number): number {
  const perVariable = schema.size(d) / d;
  // More variables need more rows only where they are correlated, or may turn out to be.
  const usual = 100 + 2 * (adapt ? d : Math.min(d, Math.max(32, 8 * perVariable)));
  const least = Math.min(usual, 24 + 3 * perVariable);
  return Math.max(1000, k * Math.max(least, usual * Math.min(1, (MANY_COMPONENTS / k) ** 2)));
}

/** Distinct rows whose weights sum to those of all the data, and whether they are all of it. */
export function* drawSample(
  emission: Emission,
  { precision }: Settings,
  survey: Survey,
  size: number,
  seed: number,
): Program<DrawnSample> {
  const weight = size >= survey.rows ? 0 : survey.weight;
  const drawn = yield* ask({ kind: "sample", emission, precision, size, weight, seed });
  const rows = batchRows(drawn, survey.mean.length);
  const { values, weights, side } = foldRows(emission.columns.marginalizes ? groupByPattern(rows) : rows, false);
  return { values, weights, side, complete: drawn.complete, perDraw: drawn.complete ? 0 : weight / size };
}

/**
 * A sample with `size` rows beside those at a point mass, which fold into one and say nothing of the other components.
 * Also gives the share of the rows that are not at one.
 */
export function* drawSpreadSample(
  emission: Emission,
  settings: Settings,
  survey: Survey,
  size: number,
): Program<[sample: DrawnSample, share: number]> {
  const { seed } = settings;
  const first = yield* drawSample(emission, settings, survey, size, seed);
  const share = Math.max(emission.extras?.spreadShare(first) ?? 1, 1 / size);
  if (first.complete || share >= 0.8) return [first, share];
  const larger = yield* drawSample(emission, settings, survey, Math.min(size / share, MOST_SAMPLE_VALUES), seed);
  return [emission.extras?.thinned(larger, size, seed) ?? larger, share];
}
