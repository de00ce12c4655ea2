// A finite mixture as a problem for the loop: a pass gives a summary, and the M-step reads only that.

import { allFinite, copyOf, copyRange, zeros } from "../base/math/vector";
import type { Shrinkage } from "../contract/emission";
import type { Specification } from "../contract/latent";
import type { Constraints, Shrinking } from "../contract/m-step";
import { createModel, type Model } from "../contract/model";
import type { Precision } from "../wasm/instance";
import { LOG_LIKELIHOOD } from "../wasm/layout";
import type { Coordinates, Problem, Run, Step } from "./loop";
import { type Estimate, maximizeSummary, reanchored } from "./m-step";
import type { Program, Request } from "./queries";

/** A weight that grows by this factor in one step is on its way up, however little it adds yet. */
const GROWING = 1.01;

export interface MixtureStep extends Step<Model> {
  /** Of the pass at the point evaluated. Under a prior, `logLikelihood` is the summary's less the penalty. */
  readonly summary: Float64Array;
}

export type MixtureRun = Run<Model, Request, MixtureStep>;

/** A kind of mixture, and the constraints of one fit. */
export interface Fitting<Component = unknown> extends Specification<Component> {
  readonly constraints: Constraints;
}

/** How far rounding can move a log-likelihood summed over rows of total weight `weight`. */
export function roundingNoise(logLikelihood: number, weight: number, precision: Precision): number {
  return (precision === "f64" ? 2e-15 : 5e-8) * (Math.abs(logLikelihood) + weight);
}

/** A model's vector is its k weights, then its components' values. */
export function mixtureCoordinates({ emission, latent, constraints }: Fitting): Coordinates<Model> {
  const { sensitivity, restore } = emission.geometry;
  return {
    weight: constraints.profile.survey.weight,
    vector({ k, weights, values }) {
      const vector = zeros(k + values.length);
      copyRange(weights, 0, k, vector, 0);
      copyRange(values, 0, values.length, vector, k);
      return vector;
    },
    scales(model) {
      const { k, weights, values } = model;
      const scales = zeros(k + values.length);
      const size = values.length / k;
      for (let j = 0, at = k; j < k; j++, at += size) {
        const root = Math.sqrt(weights[j]);
        if (root === 0) continue;
        scales[j] = 1 / root;
        sensitivity(model, j, scales, at);
        for (let i = at; i < at + size; i++) scales[i] *= root;
      }
      return scales;
    },
    restore(vector, near) {
      const { k, d } = near;
      const model = createModel(k, d, copyOf(vector, k, vector.length - k), copyOf(vector, 0, k));
      model.extrapolated = true;
      model.prior = near.prior;
      const valid = latent.restore(model.weights, near) && allFinite(model.values) && restore(model, near, constraints);
      return valid ? model : undefined;
    },
  };
}

/**
 * One pass under `model`, and the update that `estimate` makes of it, if there is an `estimate`.
 * The log-likelihood is NaN if there is no valid update. `known` is the pass's summary, if it has been taken already.
 */
export function* passAndUpdate(
  { emission, latent }: Specification,
  precision: Precision,
  model: Model,
  estimate: ((anchor: Model, summary: Float64Array) => Estimate) | undefined,
  known?: Float64Array,
  likelihoodOnly = false,
): Program<{ logLikelihood: number; summary: Float64Array; update: Model | undefined }> {
  const pass = (anchor: Model): Request => ({
    kind: "pass",
    emission,
    latent,
    precision,
    model,
    anchor,
    likelihoodOnly,
  });
  const summary = known ?? ((yield pass(model)) as Float64Array);
  const logLikelihood = summary[LOG_LIKELIHOOD];
  if (!estimate || !Number.isFinite(logLikelihood)) return { logLikelihood, summary, update: undefined };
  const update = yield* reanchored(model, summary, estimate, pass);
  return { logLikelihood: update === undefined ? Number.NaN : logLikelihood, summary, update };
}

/** With `keepsSummary`, even a step whose update is not wanted gathers its statistics. */
export function mixtureProblem(
  fitting: Fitting,
  precisionFor: (model: Model) => Precision = () => "f64",
  keepsSummary = false,
): Problem<Model, Request, MixtureStep> {
  const { emission, constraints } = fitting;
  const { weight } = constraints.profile.survey;
  const estimate = (anchor: Model, summary: Float64Array): Estimate =>
    maximizeSummary(fitting, anchor, summary, constraints);
  return {
    coordinates: mixtureCoordinates(fitting),
    mayFall: constraints.regularization > 0,
    *step(model, last) {
      const precision = precisionFor(model);
      const {
        logLikelihood,
        summary,
        update = model,
      } = yield* passAndUpdate(
        fitting,
        precision,
        model,
        last ? undefined : estimate,
        undefined,
        last && !keepsSummary,
      );
      const penalty = model.prior
        ? (constraints.shrinking as Shrinking).unit * (emission.shrinkage as Shrinkage).penalty(model)
        : 0;
      let stillGrowing = false;
      for (let j = 0; j < model.k; j++) stillGrowing ||= update.weights[j] > GROWING * model.weights[j];
      // A user's start records no bounds, but its update does.
      const bounded = model.bounds ? model : update.bounds && update;
      // A pivot at its bound is a small difference of large numbers, and its logarithm counts once per row.
      const noise = roundingNoise(logLikelihood, weight, precision) + (bounded || model.prior ? 1e-8 * weight : 0);
      const worstNoise = bounded && weight * (emission.rounding?.boundNoise?.(bounded) ?? 0);
      return { logLikelihood: logLikelihood - penalty, noise, worstNoise, update, stillGrowing, summary };
    },
  };
}
