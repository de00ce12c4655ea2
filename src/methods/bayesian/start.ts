// Where the final variational run begins.
//
// Started with all k components in use, variational Bayes takes thousands of iterations to empty the spare ones, and
// often never does. So the search goes the other way: it grows a maximum-likelihood fit one component at a time, takes
// each as a posterior whose other components are spare, and keeps the one with the highest ELBO.

import { MixtureError } from "../../base/errors";
import { range, sum } from "../../base/math/vector";
import { type Model, pickComponents, withoutPrior } from "../../contract/model";
import { unresolved } from "../../contract/occam";
import { Run } from "../../em/loop";
import { mixtureProblem } from "../../em/mixture-problem";
import type { Program } from "../../em/queries";
import type { Polish } from "../../fit/polish";
import { diagnosed } from "../../fit/result";
import type { Assessed } from "../../fit/search/ranking";
import { Sweep } from "../../fit/search/sweep";
import { type Study, studyData } from "../../fit/study";
import { LOG_LIKELIHOOD } from "../../wasm/layout";
import type { BayesianPlan } from "./plan";
import { Posteriors } from "./posterior";
import { completePrior, type PriorPlan } from "./prior";
import { variationalProblem } from "./problem";

export interface Start {
  readonly study: Study;
  readonly posteriors: Posteriors;
  readonly posterior: Model;
}

const RACE = { tolerance: 0.01, maxIterations: 200, approximate: true };
/** Spare components that would together take fewer rows than this are left out of the passes. */
const NEGLIGIBLE_ROWS = 1e-6;

export function lostStart(): MixtureError {
  const message = "The start gives some row no density at all. Start nearer the data, or leave init out.";
  return new MixtureError("fit-failed", message);
}

function posteriorsFor(prior: PriorPlan, fit: Model, { constraints: { profile } }: Study): Posteriors {
  return new Posteriors(completePrior(prior, fit, profile), profile.survey.weight);
}

export function* givenStart(plan: BayesianPlan, init: Model): Program<Start> {
  const study = yield* studyData(plan.emission, plan.settings, init.k, false);
  // One M-step puts even a careless start on the data's scale.
  const { logLikelihood, update } = yield* mixtureProblem(study).step(init, false);
  if (!Number.isFinite(logLikelihood)) throw lostStart();
  return { study, posteriors: posteriorsFor(plan.prior, update, study), posterior: init };
}

/** The components that have rows, heaviest first, which is the order that breaking a stick favours. */
function heaviestFirst(model: Model, least: number): Model {
  const { k, weights } = model;
  const order = range(k).filter((j) => weights[j] > least);
  return pickComponents(
    model,
    order.sort((i, j) => weights[j] - weights[i]),
  );
}

/** Adds the spare components that the prior would give rows to. */
function withLikelySpares(posteriors: Posteriors, posterior: Model): Model {
  const { expectedLogs } = posteriors.weights(posteriors.counts(posterior));
  const scale = posteriors.weight * Math.exp(posteriors.tilt(0));
  const rows = expectedLogs.map((log) => scale * Math.exp(log));
  let size = posterior.k;
  while (sum(rows, size, rows.length - size) > NEGLIGIBLE_ROWS) size++;
  return posteriors.withSpares(posterior, size);
}

export function* searchedStart(plan: BayesianPlan): Program<Start> {
  const entries = yield* new Sweep(plan.sweep).run();
  const fits = entries.filter(({ error }) => error === undefined).sort((a, b) => a.score - b.score);
  if (fits.length === 0) throw entries[0].error;
  const { study } = fits[0].polish as Polish;
  const negligible = NEGLIGIBLE_ROWS / Math.max(1, study.constraints.profile.survey.weight);

  let best: { score: number; posteriors: Posteriors; posterior: Model } | undefined;
  const prior = plan.priorFor(fits[0].k);
  for (const { fitted } of fits.filter(({ k }) => k <= prior.k)) {
    const { polish, totals } = fitted as Assessed;
    const model = polish.model.prior
      ? withoutPrior(diagnosed(polish.study, polish.model, polish.ascent.step.summary))
      : polish.model;
    const bar = best?.score ?? -Infinity;
    // No ELBO is above the highest likelihood.
    if (totals[LOG_LIKELIHOOD] < bar && !polish.isShrunk) continue;
    const posteriors = posteriorsFor(prior, model, study);
    // No component may win by sitting on the values of a grid.
    const credit = (point: Model): number =>
      posteriors.overcharge(point) -
      range(point.k).reduce(
        (total, j) =>
          total +
          point.weights[j] * posteriors.weight * unresolved(study.emission.spread, point, j, study.constraints.profile),
        0,
      );
    const run = new Run(variationalProblem(study, posteriors), heaviestFirst(model, 0), plan.settings.accelerate);
    const hopeless = (): boolean => run.cannotReach(bar - credit(run.point));
    const { logLikelihood: elbo } = yield* run.advance(RACE, hopeless);
    const score = elbo + credit(run.point);
    if (score > bar) best = { score, posteriors, posterior: heaviestFirst(run.point, negligible) };
  }
  if (best === undefined) throw new MixtureError("fit-failed", "No start gave a finite ELBO. Check the prior's scale.");
  return { study, posteriors: best.posteriors, posterior: withLikelySpares(best.posteriors, best.posterior) };
}
