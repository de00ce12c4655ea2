// What is learnt of the data before any iterating: its profile, and a sample to search on.

import { counted, MixtureError } from "../base/errors";
import { copyOf, range, sum, zeros } from "../base/math/vector";
import type { Emission, Seen } from "../contract/emission";
import { checkShape } from "../contract/family";
import { mixtureWith } from "../contract/fixed";
import { mixtureOf } from "../contract/latent";
import type { Constraints, SampleSize } from "../contract/m-step";
import { marginalizing } from "../contract/missing";
import { type Model, pickComponents } from "../contract/model";
import { blankModel } from "../contract/packing";
import { Profile } from "../data/profile";
import { type Batch, batchRows } from "../data/rows";
import { maximizeGiven } from "../em/m-step";
import { ask, type Program } from "../em/queries";
import { Dataset } from "../pass/dataset";
import { blurred } from "./blur";
import type { Scoring } from "./criterion";
import type { Settings } from "./options";
import { type DrawnSample, drawSpreadSample, firstSampleSize, sampleSize } from "./sample";

export interface Study<Component = unknown> extends Scoring {
  readonly emission: Emission<Component>;
  readonly settings: Settings;
  readonly d: number;
  /** The most components that the sample was drawn for. */
  readonly k: number;
  readonly sample: DrawnSample;
  /** The profile by which the search shrinks its fits. */
  readonly searchProfile: Profile;
  /** One rough component that covers all the data. */
  readonly cover: Model;
}

/**
 * How many independent rows the data holds, given the typical weight of a distinct one. On a full grid, repeats are
 * natural and each counts. Off one, they are copies or sampling weights, and a typical row counts once.
 */
export function sampleSizeOf(
  profile: Profile,
  typical: number = profile.survey.weight / profile.survey.rows,
): SampleSize {
  const { weight, squaredWeight = weight } = profile.survey;
  // Many rows of next to no weight, as responsibilities give, must not make each of the others count for thousands.
  const unit = typical > 1 && profile.isGridded() ? 1 : Math.max(typical, Math.min(1, squaredWeight / weight));
  return { rows: weight / unit, unit };
}

/** The M-step that gives each row to the component of `near` that its label names: by default, the first. */
export function fitLabelled(
  emission: Emission,
  rows: Batch,
  near: Model,
  constraints: Constraints,
  labels = zeros(rows.weights.length),
): Model | undefined {
  const dataset = new Dataset(emission, [batchRows(rows, near.d)], "f64", false);
  const free = { ...constraints, fixed: undefined };
  try {
    return maximizeGiven(
      mixtureOf(emission),
      dataset,
      { ...near, weights: zeros(near.k).fill(1 / near.k) },
      labels,
      free,
    );
  } finally {
    dataset.release();
  }
}

export function tooFewRows(rows: number, k: number): MixtureError {
  const remedy =
    rows === 0 ? "Pass at least one row that has a value and a weight above 0." : `Use a k of at most ${rows}.`;
  return new MixtureError(
    "too-few-rows",
    `The data has ${counted(rows, "distinct row")}, fewer than the k = ${k} components. ${remedy}`,
  );
}

/**
 * `k` is the largest number of components to be searched for; with `searched` false the sample only sets floors.
 * It holds at least `leastShare` of the rows.
 */
export function* studyData<Component>(
  given: Emission<Component>,
  settings: Settings,
  k: number,
  searched: boolean,
  leastShare = 0,
): Program<Study<Component>> {
  const { precision, regularization, minVariance, accelerate, fixed, fields, missing } = settings;
  const observing = <Own>(plain: Emission<Own>): Emission<Own> => (missing ? marginalizing(plain) : plain);
  let emission = observing(given);
  const survey = yield* ask({ kind: "survey", emission, precision });
  if (survey.rows === 0) throw tooFewRows(0, k);
  const d = survey.mean.length;
  checkShape(emission, 1, d);
  if (survey.censoredWeight >= survey.weight * (1 - 1e-12)) {
    throw new MixtureError(
      "invalid-data",
      "Every row is censored, so nothing says how long the durations are. Check that censored is true, or upper is Infinity, only for the rows that did not end.",
    );
  }
  // Where few values are exact and many are censored, a row tells little more than which side of one time it lay.
  const isCoarse = (survey.intervalWeight ?? 0) > 0.9 * survey.weight && survey.censoredWeight > 0.1 * survey.weight;
  const wanted = firstSampleSize(emission, k, d) * (isCoarse ? 8 : 1);
  const size = searched
    ? sampleSize(Math.max(wanted, leastShare * survey.rows), survey.rows, k, d)
    : Math.max(Math.min(1000, 2 ** 15 / d), 4 * k);
  const [sample, share] = yield* drawSpreadSample(emission, settings, survey, size);
  const profile = new Profile(survey, sample.values, fields);
  const constraints = { profile, regularization, minVariance, accelerate, fixed: fixed?.values };
  const { weights, complete } = sample;
  const typical = complete
    ? copyOf(weights).sort()[weights.length >> 1]
    : Math.max(Math.min(1, survey.weight / survey.rows), (share * survey.weight) / survey.rows);
  const evidence = sampleSizeOf(profile, typical);
  const isDefault = settings.shrinkage === "auto" && !missing && regularization + minVariance === 0;
  const coverOf = (of: Emission): Model => {
    const cover = blankModel(of, 1, d);
    cover.weights[0] = 1;
    of.starts.cover(profile, cover.values, 0);
    return cover;
  };
  const unit = Math.max(evidence.unit, sample.perDraw);
  const seen: Seen = {
    rows: survey.weight / unit,
    unit,
    sample,
    complete,
    profile,
    k,
    isDefault,
    fitLabelled: (other, rows, labels, groups) => {
      const shrinking = { rows: sum(rows.weights) / unit, unit, strength: undefined };
      const near = pickComponents(coverOf(other), range(groups).fill(0));
      return fitLabelled(observing(other), rows, near, { ...constraints, shrinking, afresh: true }, labels);
    },
  };
  const adapted = searched ? emission.adapt?.(seen) : undefined;
  emission = observing((adapted as Emission<Component> | undefined) ?? emission);
  const cover = coverOf(emission);
  let whole: Model | undefined;
  return {
    ...mixtureWith(emission, fixed),
    ...evidence,
    // A stand-in knows its rows by their exact values.
    settings: emission.standIn ? { ...settings, precision: "f64" } : settings,
    constraints,
    d,
    k,
    sample,
    searchProfile: searched && k > 1 && emission.spread ? blurred(profile) : profile,
    cover,
    whole: () => (whole ??= fitLabelled(emission, sample, cover, constraints) ?? cover),
  };
}

export function requireEnoughRows({ sample, constraints }: Study, k: number): void {
  const rows = sample.complete ? sample.weights.length : constraints.profile.survey.rows;
  if (rows < k) throw tooFewRows(rows, k);
}

/** Refuses weights that are shares or density heights, and not counts. `consequence` says what their sum would be taken for. */
export function requireFrequencies({ constraints, sample }: Study, consequence: string): void {
  const { weight, rows, squaredWeight = weight } = constraints.profile.survey;
  // Counts weigh at least 1 where the weight lies. Half of that leaves room for expected counts and responsibilities.
  if (weight >= Math.min(2, rows) - 1e-6 && squaredWeight >= (weight / 2) * (1 - 1e-9)) return;
  throw new MixtureError(
    "invalid-option",
    `${sample.side?.lower ? "The counts" : "sampleWeights"} sum to ${Number(weight.toPrecision(6))}, ${consequence}. ` +
      "They are frequencies: multiply them so that they sum to the number of observations.",
  );
}
