// How `select` scores its candidates.
//
// A well-supported, exact fit gets the criterion itself. A shrunk fit has fewer real parameters than it counts, so it
// is placed by its marginal likelihood instead: as far from the best exact fit's score as that is from theirs.

import type { MixtureError } from "../../base/errors";
import { indexOfLeast } from "../../base/math/vector";
import type { Emission } from "../../contract/emission";
import { freeParameters } from "../../contract/latent";
import { mixtureProblem } from "../../em/mixture-problem";
import type { Program } from "../../em/queries";
import { AMBIGUITY, LOG_LIKELIHOOD } from "../../wasm/layout";
import { degeneracy, emptiness, logEvidence } from "../criterion";
import type { Polish } from "../polish";
import { plainTotals } from "../result";
import type { Criterion } from "../select-options";
import { isSupported, shrunk, shrunkEstimate } from "../support";
import type { Allocation, Edit } from "./moves";
import type { Race } from "./race";

export interface Assessed {
  readonly polish: Polish;
  /** See `plainTotals`. It has no statistics. */
  readonly totals: Float64Array;
  /** The criterion, for an exact fit. */
  readonly exact: number | undefined;
  /** −2 times the log marginal likelihood. For an exact fit, it is worked out only when a shrunk one needs it. */
  deviance: number | undefined;
}

export interface Entry {
  readonly emission: Emission;
  readonly k: number;
  /** Lower is better. Infinite if the candidate failed. */
  score: number;
  race?: Race;
  polish?: Polish;
  fitted?: Assessed;
  /** The entry whose best split led here. See growth.ts for this and the next two. */
  parent?: Entry;
  allocation?: Allocation;
  splits?: Edit[];
  error?: MixtureError;
  searched?: boolean;
  /** Set once the splits and merges of its present fit have been offered to other k. */
  varied?: boolean;
  /** For the winner: the share of its components that overlap others. */
  overlapping?: number;
}

/** Scores closer than this are taken for one optimum, polished more and less far. */
const SAME_OPTIMUM = 4;

export class Ranking {
  readonly entries: Entry[] = [];
  private readonly criterion: Criterion;

  constructor(criterion: Criterion) {
    this.criterion = criterion;
  }

  /** The best entry that has a fit. */
  leader(): Entry | undefined {
    const fitted = this.entries.filter((entry) => entry.fitted);
    return fitted[indexOfLeast(fitted.map(({ score }) => score))];
  }

  /** A family's best entry if overlap were free. The ICL can rise for a long way before the clusters come apart. */
  densest(emission: Emission): Entry {
    const own = this.entries.filter((entry) => entry.fitted && entry.emission === emission);
    return own[indexOfLeast(own.map(({ score, fitted }) => score - this.ambiguityCharge((fitted as Assessed).totals)))];
  }

  *add(entry: Entry): Program<void> {
    this.entries.push(entry);
    yield* this.rescore();
  }

  /** Gives the entry this fit, unless the one that it has is better. */
  *offer(entry: Entry, polish: Polish): Program<void> {
    const [old, next] = [entry.fitted, yield* this.assess(polish)];
    if (old !== undefined) {
      const bothExact = old.exact !== undefined && next.exact !== undefined;
      const gap = bothExact
        ? (next.exact as number) - (old.exact as number)
        : (yield* this.devianceOf(next)) - (yield* this.devianceOf(old));
      if (gap > 0) return;
      entry.varied &&= gap > -SAME_OPTIMUM * polish.study.unit;
    }
    [entry.polish, entry.fitted] = [polish, next];
    yield* this.rescore();
  }

  /** Runs an entry's rough polish to its end. */
  *finish(entry: Entry): Program<void> {
    const polish = entry.polish as Polish;
    yield* polish.advance();
    entry.fitted = undefined;
    yield* this.offer(entry, polish);
  }

  private ambiguityCharge(totals: Float64Array): number {
    return this.criterion === "icl" ? 2 * totals[AMBIGUITY] : 0;
  }

  private *assess(polish: Polish): Program<Assessed> {
    const { study, model } = polish;
    const totals = yield* plainTotals(polish, false, this.criterion === "icl");
    if (polish.isShrunk) return { polish, totals, exact: undefined, deviance: undefined };
    const price = this.criterion === "aic" ? 2 : Math.log(study.constraints.profile.survey.weight);
    // Only plain maximum likelihood leaves a degenerate fit exact.
    const unearned =
      study.settings.shrinkage === 0 && !isSupported(study, model) ? study.unit * degeneracy(study, model) : 0;
    const exact = price * freeParameters(study, model.k, model.d) - 2 * (totals[LOG_LIKELIHOOD] - unearned);
    return { polish, totals, exact: exact + this.ambiguityCharge(totals), deviance: undefined };
  }

  private *devianceOf(fitted: Assessed): Program<number> {
    if (fitted.deviance === undefined) {
      const { study, ascent, isShrunk } = fitted.polish;
      const scoring = shrunk(study, study.settings.shrinkage || "auto");
      let { model, step } = ascent;
      if (!isShrunk && study.emission.shrinkage) {
        model = shrunkEstimate(study, "auto", model, step.summary).model ?? model;
        step = yield* mixtureProblem(scoring).step(model, true);
      }
      // The marginal likelihood is that of a model which averages over its means. A fit predicts from one estimate of them.
      const pointPrice = study.emission.spread ? model.k * model.d : 0;
      fitted.deviance =
        -2 * study.unit * (logEvidence(scoring, model, step.logLikelihood) - pointPrice - emptiness(scoring, model)) +
        this.ambiguityCharge(fitted.totals);
    }
    return fitted.deviance;
  }

  private *rescore(): Program<void> {
    const fits = this.entries.flatMap(({ fitted }) => fitted ?? []);
    const exact = fits.filter((fitted) => fitted.exact !== undefined);
    let shift = 0;
    if (exact.length > 0 && exact.length < fits.length) {
      const best = exact.reduce((a, b) => ((b.exact as number) < (a.exact as number) ? b : a));
      let least = Infinity;
      // The criterion charges more for a component than the marginal likelihood does, so no smaller fit can lead there.
      for (const fitted of exact)
        if (fitted.polish.model.k >= best.polish.model.k) least = Math.min(least, yield* this.devianceOf(fitted));
      shift = (best.exact as number) - least;
    }
    for (const entry of this.entries) {
      if (entry.fitted) entry.score = entry.fitted.exact ?? (yield* this.devianceOf(entry.fitted)) + shift;
    }
  }
}
