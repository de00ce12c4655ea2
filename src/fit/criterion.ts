// How fits are compared: by their log marginal likelihood, which averages the likelihood over the parameters' prior
// where maximum likelihood takes its peak. It is what the model would have scored on each row before seeing it, so a
// component that is narrow by chance earns nothing, and a parameter that the prior holds still costs nothing.

import { logGamma } from "../base/math/gamma";
import type { SampleSize } from "../contract/m-step";
import { hasCollapsed, type Model } from "../contract/model";
import { logOccamOf, unearned, unresolved } from "../contract/occam";
import type { Fitting } from "../em/mixture-problem";

/** A fit to a known number of rows. */
export type SizedFitting = Fitting & SampleSize;

/** What a score needs to know besides the model. */
export interface Scoring extends SizedFitting {
  /** The one-component fit. */
  whole(): Model;
}

/** In nats. */
const EMPTY_COMPONENT = 20;

/** The charge for components that have next to no rows. A fit with one is really of a smaller k. */
export function emptiness({ rows }: Scoring, { weights }: Model): number {
  return weights.reduce((total, weight) => total + (weight * rows < 0.1 ? EMPTY_COMPONENT : 0), 0);
}

/** The logarithm of the latent part's Occam factor, under a uniform prior on the weights. */
function latentLogOccam({ latent, rows }: Scoring, { k, weights }: Model): number {
  let total = logGamma(k) - logGamma(rows + k) - (Math.max(0, latent.parameterCount(k) - k + 1) * Math.log1p(rows)) / 2;
  for (const weight of weights) if (weight > 0) total += logGamma(weight * rows + 1) - weight * rows * Math.log(weight);
  return total;
}

/** `objective` is what EM maximised: the log-likelihood, less the prior's penalty if the model has one. */
export function logEvidence(scoring: Scoring, model: Model, objective: number): number {
  const { emission, constraints, unit } = scoring;
  return objective / unit + logOccamOf(emission, model, constraints.profile, scoring) + latentLogOccam(scoring, model);
}

/**
 * The same, for comparing fits with one k. The Occam factor grows with the logarithm of each component's rows, so a fit
 * could escape it by leaving components all but empty, which is not the k asked for. It is charged as if they were equal.
 */
export function scoreAtFixedK(scoring: Scoring, model: Model, objective: number): number {
  const { rows, unit, emission } = scoring;
  // Under a prior on its width, a component of a row or two is an outlier's, and has earned its place.
  if (model.prior && emission.spread) return logEvidence(scoring, model, objective);
  const logSizes = model.weights.reduce((total, weight) => total + Math.log1p(weight * rows), 0);
  return objective / unit + (logEvidence(scoring, model, 0) * model.k * Math.log1p(rows / model.k)) / logSizes;
}

/**
 * For plain maximum likelihood, where the likelihood itself decides: the part of it that is not earned by components
 * that have collapsed, or have hardly more rows than they can pass through.
 */
export function degeneracy(scoring: Scoring, model: Model): number {
  const { spread } = scoring.emission;
  const { profile } = scoring.constraints;
  const absorbed = spread?.rowsAbsorbed(model.d) ?? 0;
  let total = 0;
  for (let j = 0; j < model.k; j++) {
    const count = model.weights[j] * scoring.rows;
    if (count === 0) continue;
    total +=
      count < 2 * absorbed || hasCollapsed(model, j)
        ? unearned(spread, model, j, profile, scoring)
        : count * unresolved(spread, model, j, profile);
  }
  return total;
}
