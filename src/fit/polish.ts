// The final run on all rows: exact where the data supports that, and shrunk where it does not.

import { MixtureError } from "../base/errors";
import type { Model } from "../contract/model";
import { Ascent } from "../em/ascent";
import type { StoppingRule } from "../em/loop";
import type { Program } from "../em/queries";
import { toMixture } from "../model/mixture";
import { repaysFloat32, suitsFloat32 } from "./narrowing";
import { stoppingRule } from "./stopping";
import type { Study } from "./study";
import {
  hasEnoughRows,
  hasSliver,
  isSupported,
  maySliver,
  shrunk,
  shrunkEstimate,
  strengthOf,
  supportedEstimate,
} from "./support";

/** f32 alone can finish a run whose tolerance is this many times its noise. */
const CLEAR_OF_NOISE = 4;

export class Polish<Component = unknown> {
  readonly study: Study<Component>;
  readonly from: Model;
  readonly start: number;
  ascent: Ascent;
  /** Set if f32 was asked for, and had to give way to f64. */
  lackedDigits = false;
  /** Set if the run has come to rest at a point that is not known to be an optimum. */
  doubted = false;
  /** True while passes are in f32. */
  single: boolean;
  /** Set if the run was last stopped by a looser rule than the fit's own. */
  private rough = false;
  /** Set once an exact run has led where the data does not support it. */
  private exactFailed = false;

  /** `overlaps` says that the start's components share rows, which makes for a long climb. */
  constructor(study: Study<Component>, from: Model, start: number, overlaps = false) {
    const { shrinkage, precision } = study.settings;
    if (!study.sample.complete && !study.settings.fixed)
      from = study.emission.extras?.revived(from, 1 / study.rows) ?? from;
    this.study = study;
    this.from = from;
    this.start = start;
    this.single =
      precision === "f32" || (overlaps && repaysFloat32(study, study.constraints.profile.survey.rows, from.k));
    this.ascent = this.ascentFrom(from, shrinkage === "auto" ? !isSupported(study, from) : shrinkage > 0);
  }

  get model(): Model {
    return this.ascent.model;
  }

  get isShrunk(): boolean {
    return this.ascent.fitting.constraints.shrinking !== undefined;
  }

  get rule(): StoppingRule {
    return stoppingRule(this.study, this.from.k, this.isShrunk);
  }

  /** Whether the user asked for f32, and it has not yet given way to f64. */
  private get awaitsDouble(): boolean {
    return this.single && !this.study.settings.mayNarrow;
  }

  /** By the fit's own rule, even if the run was stopped by a looser one. */
  get converged(): boolean {
    if (!this.ascent.converged || this.doubted) return false;
    return !this.rough || (!this.awaitsDouble && this.ascent.run.meets(this.rule));
  }

  /** Runs to the fit's own rule or, given a `tolerance`, only roughly, and not once it cannot reach `bar`. Can be called again. */
  *advance(tolerance?: number, bar = -Infinity): Program<void> {
    const { study } = this;
    if (this.converged && !this.awaitsDouble) return;
    const mayChange = study.settings.shrinkage === "auto" && study.settings.maxIterations > 0;
    if (mayChange && this.isShrunk && !study.sample.complete && !this.ascent.run.current) {
      // A sample's weights are rough, so the first pass may show that every component has rows enough after all.
      const { summary, update } = yield* this.ascent.advance({ tolerance: 1, maxIterations: 0 });
      const exact = supportedEstimate(study, { ...this.model, weights: update.weights }, summary);
      if (exact !== undefined) this.ascent = this.ascentFrom(exact, false);
    }
    yield* this.climb(tolerance, bar);
    if (!mayChange) return;
    let fallback: Ascent | undefined;
    if (this.isShrunk) {
      const exact = this.exactFailed ? undefined : supportedEstimate(study, this.model, this.ascent.step.summary);
      if (exact === undefined) return;
      fallback = this.ascent;
      this.ascent = this.ascentFrom(exact, false);
      yield* this.climb(tolerance, bar);
    }
    if (this.isSound()) return;
    this.exactFailed = true;
    this.ascent = fallback ?? this.ascentFrom(this.from, true);
    if (fallback === undefined) yield* this.climb(tolerance, bar);
  }

  private isSound(): boolean {
    const { study, model } = this;
    const { update, summary } = this.ascent.step;
    if (!isSupported(study, update)) return false;
    const smooth = maySliver(study, model)
      ? shrunkEstimate(study, strengthOf(this.from), model, summary).model
      : undefined;
    return smooth === undefined || !hasSliver(study, update, smooth);
  }

  private ascentFrom(from: Model, shrinks: boolean): Ascent {
    const { study } = this;
    const { shrinkage, accelerate, fixed } = study.settings;
    const searchedAlike = shrinkage === "auto" && !fixed && study.searchProfile === study.constraints.profile;
    return new Ascent(shrinks ? shrunk(study, shrinkage) : study, from, {
      accelerate,
      keepsUpdate: shrinkage !== 0,
      chosen: from.prior !== undefined && study.sample.complete && searchedAlike,
      precisionFor: (model) => {
        if (this.single && !suitsFloat32(study, model)) [this.single, this.lackedDigits] = [false, true];
        return this.single ? "f32" : "f64";
      },
    });
  }

  private *climb(tolerance: number | undefined, bar: number): Program<void> {
    const { ascent, study } = this;
    const { report, shrinkage, fields, mayNarrow } = study.settings;
    const own = this.rule;
    this.rough = tolerance !== undefined && tolerance > own.tolerance && own.tolerance > 0;
    const rule = this.rough ? { ...own, tolerance: tolerance as number, approximate: true } : own;
    const observe = (): boolean => {
      const { model, iterations: iteration, step } = ascent;
      report?.({
        phase: "polish",
        start: this.start,
        iteration,
        logLikelihood: step.logLikelihood,
        model: toMixture(study.emission, model, fields),
      });
      if (ascent.run.cannotReach(bar)) return true;
      // An exact run that has lost its support would only be thrown away.
      return shrinkage === "auto" && !this.isShrunk && !hasEnoughRows(study, step.update);
    };
    if (this.single) {
      const { logLikelihood, noise } = yield* ascent.advance(
        { ...rule, approximate: rule.approximate || this.awaitsDouble },
        observe,
      );
      this.lackedDigits ||= !Number.isFinite(logLikelihood) || ascent.run.fall === Infinity;
      // f32 cannot see the last of the gain, so f64 finishes, unless a set number of iterations was asked for.
      const isEnough = mayNarrow
        ? ascent.converged && rule.tolerance > CLEAR_OF_NOISE * noise
        : rule.tolerance === 0 || (ascent.iterations >= rule.maxIterations && !ascent.converged);
      if (this.lackedDigits || !isEnough) {
        this.single = false;
        yield* ascent.restart(ascent.model);
      }
    }
    if (!this.single) yield* ascent.advance(rule, observe);
    if (!Number.isFinite(ascent.step.logLikelihood)) {
      throw new MixtureError(
        "fit-failed",
        "The start gives some row no density at all, or sums that overflow. Start nearer the data, or leave init out.",
      );
    }
  }
}
