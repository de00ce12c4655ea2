// A subsample can lack a rare cluster, or have too few rows to show a fine distinction. These give the search more.

import { copyOf, range } from "../../base/math/vector";
import type { Model } from "../../contract/model";
import { centroids, type Grid, gridFor } from "../../data/grid";
import { joinBatches, pickBatch } from "../../data/rows";
import { ask, type Program, worstMisfits } from "../../em/queries";
import { type DrawnSample, drawSample, sampleSize } from "../sample";
import type { Study } from "../study";
import type { Allocation } from "./moves";
import type { Race } from "./race";
import { Workbench } from "./workbench";

const MISFITS = 256;
/** Each subsample is this many times the last. */
const GROWTH = 4;

/** The weight of one independent row in a sample. */
function unitOf({ unit }: Study, { perDraw }: DrawnSample): number {
  return Math.max(unit, perDraw);
}

export function firstWorkbench(study: Study): Workbench {
  return new Workbench(study, study.sample, unitOf(study, study.sample));
}

/** The workbench's rows joined by the least likely of all the rows, unless those are no less likely than chance has it. */
export function* withMisfits(
  bench: Workbench,
  { model: fitted, members, logDensities }: Allocation,
): Program<Workbench | undefined> {
  // A polish on all the rows may have found a cluster of which the workbench has none. Its rows must join too.
  const model = { ...fitted, weights: fitted.weights.map((weight, j) => members[j].rows.length && weight) };
  const { study, sample, plain } = bench;
  const { emission, latent, d, constraints } = study;
  const percentile = copyOf(logDensities).sort()[Math.floor(logDensities.length / 100)];
  // In a tail that the model describes, each nat further down holds about 1/e as many rows.
  const expectedDrop = (1 + d / 25) * Math.log(constraints.profile.survey.rows / 100);
  const below = percentile - expectedDrop / 2;
  const misfits = yield* ask({ kind: "misfits", emission, latent, precision: "f64", model, size: MISFITS, below });
  if (!misfits.logDensities.some((logDensity) => logDensity < percentile - expectedDrop - 5)) return undefined;
  const worst = worstMisfits(misfits, MISFITS);
  const threshold = misfits.logDensities[worst[worst.length - 1]];
  const others = range(logDensities.length).filter((i) => logDensities[i] > threshold);
  return new Workbench(study, joinBatches(pickBatch(sample, d, others), pickBatch(misfits, d, worst)), plain.unit);
}

/** A grid that may stand in for all the rows: its centroids must be values that the family takes. */
function gridOf({ study: { emission, constraints }, sample }: Workbench): Grid | undefined {
  const { support, supports, marginalizes } = emission.columns;
  if (support?.whole || support?.test || supports || marginalizes || sample.side !== undefined) return undefined;
  return gridFor(sample, constraints.profile.survey, emission.starts.scale);
}

/** All the rows as the centroids of a grid's cells, unless those blur the model. A pass on them costs next to nothing. */
function* onGrid({ study }: Workbench, grid: Grid, model: Model): Program<Workbench | undefined> {
  const sums = yield* ask({ kind: "grid", emission: study.emission, precision: study.settings.precision, grid });
  const bench = new Workbench(study, centroids(sums, grid), study.unit, true);
  if (bench.resolves(model)) return bench;
  bench.release();
  return undefined;
}

/** A larger subsample, or all the rows, unless that would take too much memory. */
function* enlarged({ study, plain }: Workbench, k: number): Program<Workbench | undefined> {
  const { emission, settings, constraints, d } = study;
  const { survey } = constraints.profile;
  const size = sampleSize(GROWTH * plain.rows, survey.rows, k, d);
  if (size < 2 * plain.rows || Math.min(size, survey.rows) > (settings.largestSample ?? Infinity)) return undefined;
  const sample = yield* drawSample(emission, settings, survey, size, settings.seed + Math.round(plain.rows));
  return sample.weights.length < k ? undefined : new Workbench(study, sample, unitOf(study, sample));
}

/** Whether a workbench holds all the evidence that the data does. */
export function isWhole({ study, plain }: Workbench): boolean {
  return plain.unit === study.unit;
}

/** Chooses the rows that a search goes on with. */
export class Enlargement {
  private mayUseGrid = true;
  private sawMisfits = false;

  /** The next workbench, unless the race's leader needs none. */
  *after(race: Race): Program<Workbench | undefined> {
    const { bench, k, leader } = race;
    const allocation = race.allocate(leader.model);
    // Classes of counts or answers that overlap are told apart by many rows alone.
    const inDoubt = race.inDoubt || (!bench.study.emission.spread && allocation.overlapping > 1 / 2);
    // Overlapping components make for a slow climb, which is cheap on a grid.
    const grid = this.mayUseGrid && (inDoubt || allocation.overlapping > 0) ? gridOf(bench) : undefined;
    const larger = inDoubt && grid === undefined ? yield* enlarged(bench, k) : undefined;
    // The grid covers only the sample's range, so any distant rows must join the sample first.
    const next = larger ?? (this.sawMisfits ? undefined : yield* withMisfits(bench, allocation));
    this.sawMisfits = larger === undefined;
    if (next !== undefined || grid === undefined) return next;
    this.mayUseGrid = false;
    return (yield* onGrid(bench, grid, leader.model)) ?? (yield* this.after(race));
  }
}
