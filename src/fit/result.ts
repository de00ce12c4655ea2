// What a fit returns.

import { counted, type Warning } from "../base/errors";
import { range, toArray, zeros } from "../base/math/vector";
import { freeParameters } from "../contract/latent";
import { Bound, boundOf, hasCollapsed, type Model, pickComponents, setBound, withoutPrior } from "../contract/model";
import { sortComponents } from "../contract/packing";
import { maximizeSummary } from "../em/m-step";
import { ask, type Program } from "../em/queries";
import { type Mixture, toMixture } from "../model/mixture";
import { AMBIGUITY, LOG_LIKELIHOOD } from "../wasm/layout";
import type { SizedFitting } from "./criterion";
import { binWarnings } from "./determined";
import type { Polish } from "./polish";
import { fitLabelled } from "./study";
import { identificationWarnings, modelWarnings } from "./warnings";

export interface FitResult<Component = unknown> {
  readonly model: Mixture<Component>;
  /** The total, for `model`. */
  readonly logLikelihood: number;
  /** The range that the rows were seen within, if they were truncated. `logLikelihood` is conditional on it. */
  readonly truncated?: readonly [number, number];
  readonly parameterCount: number;
  /** 2p − 2ℓ. Lower is better. */
  readonly aic: number;
  /** p·ln n − 2ℓ, where n is the sum of the weights. Lower is better. */
  readonly bic: number;
  /** −Σ γ·ln γ over the rows and components: 0 if every row's component is certain, and at most n·ln k. */
  readonly entropy: number;
  /** False if `model` is the exact maximum-likelihood estimate. */
  readonly shrunk: boolean;
  /** The rows' worth of prior in each component. It is 0 in an exact fit, and in one that only respects the rounding. */
  readonly shrinkage: number;
  /** M-steps in the final run on all rows. */
  readonly iterations: number;
  /** True only at a local optimum. */
  readonly converged: boolean;
  /** The log-likelihood after each of those; if `shrunk`, the penalised one, moved to end at `logLikelihood`. */
  readonly history: readonly number[];
  readonly warnings: readonly Warning[];
}

/** Nats per row beyond the data's resolution, at which a component's rows are next to all one value. */
const ONE_VALUE = 0.5;

/**
 * The log-likelihood of all rows under the polished model itself, without what its prior adds to a pass, and the
 * ambiguity or, on request, the entropy. An exact fit's last pass has told the first two.
 */
export function* plainTotals(polish: Polish, entropy = false): Program<Float64Array> {
  const { study, model, ascent, single } = polish;
  const { emission, latent, settings } = study;
  const { summary } = ascent.step;
  const isKnown = model.prior === undefined && !(single && settings.mayNarrow);
  if (isKnown && !entropy) return summary;
  if (isKnown && summary[AMBIGUITY] < 1e-9) return Float64Array.of(summary[LOG_LIKELIHOOD], 0);
  // The rows are already loaded in f32 only if no f64 pass has finished the fit.
  const precision = isKnown && single ? "f32" : "f64";
  const pass = { model: withoutPrior(model), likelihoodOnly: true, entropy };
  return yield* ask({ kind: "pass", emission, latent, precision, ...pass });
}

/**
 * The one-component fit to the sample's complete rows, if there are enough. Gaps are filled with the model's own spread,
 * so an M-step on all the rows cannot show that some columns determine another.
 */
function fitOfCompleteRows({ emission, constraints }: SizedFitting, model: Model): Model | undefined {
  const { d } = model;
  const { sample } = constraints.profile;
  const rows = range(sample.length / d).map((i) => toArray(sample, i * d, d));
  const complete = rows.filter((row) => !row.some(Number.isNaN));
  if (complete.length === rows.length || complete.length <= 2 * d) return undefined;
  const batch = {
    values: Float64Array.from(complete.flat()),
    weights: zeros(complete.length).fill(1),
    side: undefined,
  };
  return fitLabelled(emission, batch, pickComponents(withoutPrior(model), [0]), constraints);
}

/** The model, marked with the bounds that maximum likelihood would meet on its rows, which tell what is odd about them. */
export function diagnosed(study: SizedFitting, model: Model, summary: Float64Array, anchor = model): Model {
  const { emission, constraints } = study;
  const { model: plain } = maximizeSummary(study, anchor, summary, constraints);
  if (plain === undefined) return model;
  const gaps = emission.columns.marginalizes && emission.spread;
  const whole = gaps && fitOfCompleteRows(study, model);
  for (let j = 0; j < model.k && emission.spread; j++) {
    for (let a = 0; a < model.d; a++) {
      if (whole && boundOf(whole, 0, a) === Bound.collinear) setBound(plain, j, a, Bound.collinear);
      if (gaps && !emission.blocks && constraints.profile.isConstant(a)) setBound(plain, j, a, Bound.floor);
      if (boundOf(plain, j, a) === 0 && emission.spread.unresolved(plain, j, a, constraints.profile) > ONE_VALUE)
        setBound(plain, j, a, Bound.floor);
    }
  }
  return { ...model, bounds: plain.bounds };
}

/** Why the run has not converged, and what would help. */
function remedyFor({ study: { emission, settings }, ascent }: Polish): string {
  const { fall, converged } = ascent.run;
  if (fall > 0 && !converged) {
    const accept =
      fall < Infinity ? `To accept this model, pass it as init with tolerance: ${(2 * fall).toPrecision(2)}.` : "";
    const cause = emission.local
      ? `The maximize of ${emission.family.name} lowers the likelihood here, so it is approximate or has a mistake. Have it maximise exactly, or step uphill from the current component.`
      : "Rounding errors are larger here than what a step can gain.";
    return `${cause} ${accept}`.trim();
  }
  if (ascent.iterations >= settings.maxIterations) return "Raise maxIterations.";
  return "It was too far behind the best candidate to be worth finishing. To finish it, pass its model to fit() as init.";
}

export function* resultOf<Component>(polish: Polish<Component>, sorted: boolean): Program<FitResult<Component>> {
  const { study, ascent, converged } = polish;
  const { emission, constraints, settings } = study;
  const { model: reached, step, iterations } = ascent;
  const isShrunk =
    polish.isShrunk && (reached.prior !== undefined || range(reached.k).some((j) => hasCollapsed(reached, j)));
  // A start records no bounds, so if it was never left, those that act on its update stand for them.
  const bounds = reached.bounds ?? (reached === polish.from ? step.update.bounds : undefined);
  const marked = reached.prior ? diagnosed(study, reached, step.summary) : { ...reached, bounds };
  const model = sorted ? sortComponents(emission, marked) : marked;
  const totals = yield* plainTotals(polish, true);
  const logLikelihood = totals[LOG_LIKELIHOOD];
  const parameterCount = freeParameters(study, model.k, model.d);
  const warnings = [
    ...modelWarnings(model, study, isShrunk),
    ...identificationWarnings(study, model.k),
    ...binWarnings(study, model),
  ];
  if (polish.lackedDigits && !settings.mayNarrow)
    warnings.push({
      code: "precision",
      message: "f32 lacks the digits for this data, so the fit was finished in f64.",
    });
  if (!converged && settings.tolerance !== 0) {
    const message = `The fit stopped short of an optimum after ${counted(iterations, "iteration")}. ${remedyFor(polish)}`;
    warnings.push({ code: "not-converged", message });
  }
  return {
    model: toMixture(emission, model, settings.fields),
    logLikelihood,
    ...(settings.truncated && { truncated: settings.truncated }),
    parameterCount,
    aic: 2 * parameterCount - 2 * logLikelihood,
    bic: parameterCount * Math.log(constraints.profile.survey.weight) - 2 * logLikelihood,
    entropy: totals[AMBIGUITY],
    shrunk: isShrunk,
    shrinkage: reached.prior?.strength ?? 0,
    iterations,
    converged,
    history: ascent.history.map((value) => value + (logLikelihood - step.logLikelihood)),
    warnings,
  };
}
