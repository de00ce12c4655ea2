// Some rows in wasm memory on this thread, on which the search can run EM without asking a driver.

import { sum, zeros } from "../../base/math/vector";
import { FREE_WEIGHTS } from "../../contract/latent";
import { type Model, withoutPrior } from "../../contract/model";
import { type Batch, batchRows } from "../../data/rows";
import { Ascent } from "../../em/ascent";
import type { StoppingRule } from "../../em/loop";
import { type Estimate, maximizeGiven, maximizeSummary } from "../../em/m-step";
import { passAndUpdate } from "../../em/mixture-problem";
import { drive, type Program, type Query } from "../../em/queries";
import { toMixture } from "../../model/mixture";
import { Dataset, type Responsibilities } from "../../pass/dataset";
import type { Precision } from "../../wasm/instance";
import { AMBIGUITY } from "../../wasm/layout";
import { degeneracy, emptiness, type Scoring, scoreAtFixedK } from "../criterion";
import { repaysFloat32, suitsFloat32 } from "../narrowing";
import { fitLabelled, type Study } from "../study";
import { hasEnoughRows, isSupported, shrunk } from "../support";

export interface Candidate {
  readonly model: Model;
  /** In nats; higher is better. It is the log marginal likelihood, or in a plain search the log-likelihood. */
  readonly score: number;
  /** The number of the start that led here. */
  readonly start: number;
  /** Whether a good share of the rows could belong to more than one component. */
  readonly overlaps: boolean;
}

/** What the polish sets out from. */
export type Start = Pick<Candidate, "model" | "start"> & Partial<Candidate>;

export interface Outcome {
  readonly candidate: Candidate | undefined;
  /** See `iterationCost`. */
  readonly cost: number;
}

export interface RaceRules extends StoppingRule {
  /** The run is given up once it cannot reach this score. */
  readonly bar?: number;
  /** The start's number, if its iterations are to be reported. */
  readonly start?: number;
}

export const SCORE_ONLY: RaceRules = { tolerance: 0, maxIterations: 0 };

/** A run may yet gain this many times what its last iteration did. */
const OPTIMISM = 8;

/** Where a row stands for this many, shrunk runs are this many times as long. */
const CONDENSED = 6;

/** The ambiguity of a row, in nats, above which EM climbs slowly. */
const AMBIGUOUS = 0.002;

/** The share of a normal that falls in one cell, if its standard deviation is a cell and a half. */
const CENTRAL_SHARE = 0.27;
/** A cell of no more rows than this is no spike. */
const FEW_ROWS = 2;

export class Workbench {
  readonly study: Study;
  readonly sample: Batch;
  /** For fitting these rows by maximum likelihood, and with the shrinkage that they choose, which compares starts best. */
  readonly plain: Scoring;
  readonly shrunk: Scoring;
  private readonly dataset: Dataset;
  /** The same rows in f32, once a run has wanted them. */
  private narrow: Dataset | undefined;
  readonly isGrid: boolean;

  /** `unit` is the weight of one independent row among these. With `isGrid`, each row stands for a cell of many. */
  constructor(study: Study, sample: Batch, unit: number, isGrid = false) {
    const { emission, latent, constraints, settings, whole, d } = study;
    this.study = study;
    this.sample = sample;
    this.isGrid = isGrid;
    // `fixed` describes one model, and those of the search have other numbers of components.
    const free = {
      emission,
      latent: settings.fixed ? FREE_WEIGHTS : latent,
      constraints: { ...constraints, fixed: undefined },
    };
    this.plain = { ...free, whole, rows: sum(sample.weights) / unit, unit };
    this.shrunk = shrunk({ ...this.plain, constraints: { ...free.constraints, profile: study.searchProfile } }, "auto");
    this.dataset = new Dataset(emission, [batchRows(sample, d)], "f64", false);
  }

  release(): void {
    this.dataset.release();
    this.narrow?.release();
  }

  /** Rough nanoseconds for one iteration. Budgets are counted in these, never in real time, so that results repeat. */
  iterationCost(k: number): number {
    const { emission, d } = this.study;
    const size = emission.schema.size(d);
    return 8000 + k * (this.sample.weights.length * (4 + emission.starts.cost(d) / 10) + (40 + size / d) * size);
  }

  /** Runs a program that asks only for passes. */
  drive<Result>(program: Program<Result>): Result {
    const { emission, d } = this.study;
    return drive(program, (request) => {
      const query = request as Query<"pass">;
      if (query.precision === "f64") return this.dataset.summarize(this.plain, 0, query);
      this.narrow ??= new Dataset(emission, [batchRows(this.sample, d)], "f32", false);
      return this.narrow.summarize(this.plain, 0, query);
    });
  }

  /** Calls `visit` with each responsibility that is above `least`, row by row within a component. Returns the log-densities. */
  visitResponsibilities(
    model: Model,
    least: number,
    visit: (j: number, row: number, responsibility: number) => void,
  ): Float64Array {
    const { weights } = this.sample;
    const logDensities = zeros(weights.length);
    this.dataset.inspect(this.plain, 0, model, (tile, first) => {
      const { f64 } = tile.instance;
      const scales = tile.jointIndex(model.k);
      for (let i = 0; i < tile.rows; i++) {
        f64[scales + i] /= weights[first + i];
        logDensities[first + i] = f64[scales + tile.stride + i];
      }
      for (let j = 0; j < model.k; j++) {
        for (let i = 0, at = tile.jointIndex(j); i < tile.rows; i++) {
          const responsibility = f64[at + i] * f64[scales + i];
          if (responsibility > least) visit(j, first + i, responsibility);
        }
      }
    });
    return logDensities;
  }

  /** False if a component rests on a few of a grid's cells, where it would pass for narrower than its rows are. */
  resolves(model: Model): boolean {
    if (!this.isGrid) return true;
    const { rows, unit } = this.plain;
    let blurred = false;
    this.visitResponsibilities(model, 0.1, (j, row, responsibility) => {
      const count = (responsibility * this.sample.weights[row]) / unit;
      blurred ||= count > Math.max(FEW_ROWS, CENTRAL_SHARE ** model.d * model.weights[j] * rows);
    });
    return !blurred;
  }

  /** The M-step from given responsibilities. `near` has as many components, each near its rows. */
  estimate(scoring: Scoring, responsibilities: Responsibilities, near: Model): Model | undefined {
    const constraints = { ...scoring.constraints, afresh: true };
    near.weights.fill(1 / near.k);
    const { lower, upper } = this.sample.side ?? {};
    if (!lower?.some((end, i) => end < upper[i - 1]) || !(responsibilities instanceof Float64Array))
      return maximizeGiven(scoring, this.dataset, near, responsibilities, constraints);
    // Labels part the intervals' stand-ins. Where intervals overlap, the groups' own may all look alike.
    const exact = { ...this.sample, side: undefined };
    const apart = fitLabelled(scoring.emission, exact, near, constraints, responsibilities);
    return apart && this.adopt(scoring, apart);
  }

  /** One EM step, which brings a model from other rows, or one pieced together, into the family's structure. */
  adopt(scoring: Scoring, model: Model): Model | undefined {
    const constraints = { ...scoring.constraints, afresh: true };
    const estimate = (anchor: Model, summary: Float64Array): Estimate =>
      maximizeSummary(scoring, anchor, summary, constraints);
    return this.drive(
      passAndUpdate(scoring, "f64", scoring.constraints.shrinking ? model : withoutPrior(model), estimate),
    ).update;
  }

  /** Runs EM from a result of `estimate` or `adopt`, and scores where it ends. */
  race(scoring: Scoring, from: Model | undefined, rules: RaceRules): Outcome {
    if (from === undefined) return { candidate: undefined, cost: 0 };
    const { emission, settings } = this.study;
    const { bar = -Infinity, start } = rules;
    const { shrinking } = scoring.constraints;
    // What a short run leaves to gain grows with the rows. Where each row stands for many, it is large and cheap to get.
    const isLong = shrinking && scoring.rows >= CONDENSED * this.sample.weights.length;
    const maxIterations = rules.maxIterations * (isLong ? CONDENSED : 1);
    let single =
      shrinking !== undefined && maxIterations > 0 && repaysFloat32(this.study, this.sample.weights.length, from.k);
    const precisionFor = (model: Model): Precision => {
      single &&= suitsFloat32(this.study, model);
      return single ? "f32" : "f64";
    };
    const ascent = new Ascent(scoring, from, { accelerate: settings.accelerate, chosen: true, precisionFor });
    const mustBeSupported = !shrinking && settings.shrinkage !== 0;
    const scoreNow = (): number => {
      const { model, step } = ascent;
      const own = shrinking
        ? scoreAtFixedK(scoring, model, step.logLikelihood)
        : step.logLikelihood / scoring.unit - degeneracy(scoring, model);
      return own - emptiness(scoring, model);
    };
    let latest = Number.NaN;
    const observe = (): boolean => {
      const { model, step, iterations: iteration } = ascent;
      if (start !== undefined)
        settings.report?.({
          phase: "search",
          start,
          iteration,
          logLikelihood: step.logLikelihood,
          model: toMixture(emission, model, settings.fields),
        });
      if (mustBeSupported && !hasEnoughRows(scoring, model)) return true;
      if (bar === -Infinity) return false;
      if (!shrinking) return ascent.run.cannotReach(bar * scoring.unit);
      // The score is comparable from one prior to the next, which the run's own history is not.
      const before = latest;
      latest = scoreNow();
      return latest + OPTIMISM * Math.abs(latest - before) < bar;
    };
    const { logLikelihood, summary } = this.drive(
      maxIterations === 0
        ? ascent.evaluate()
        : ascent.advance({ maxIterations, tolerance: rules.tolerance * scoring.unit, approximate: true }, observe),
    );
    const valid =
      Number.isFinite(logLikelihood) &&
      (!mustBeSupported || isSupported(scoring, ascent.model)) &&
      this.resolves(ascent.model);
    const score = valid ? scoreNow() : Number.NaN;
    const overlaps = summary[AMBIGUITY] > AMBIGUOUS * scoring.rows * scoring.unit;
    return {
      candidate: Number.isFinite(score) ? { model: ascent.model, score, start: start ?? 0, overlaps } : undefined,
      cost: (ascent.iterations + (shrinking ? 6 : 3)) * this.iterationCost(from.k),
    };
  }
}
