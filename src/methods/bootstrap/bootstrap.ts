import { MixtureError, type Warning } from "../../base/errors";
import { range } from "../../base/math/vector";
import { freeParameters } from "../../contract/latent";
import { type Model, withValues } from "../../contract/model";
import { unpackComponents } from "../../contract/packing";
import { foldRows } from "../../data/fold";
import { batchRows } from "../../data/rows";
import type { Ascent } from "../../em/ascent";
import { ask, type Program, runAll } from "../../em/queries";
import { Polish } from "../../fit/polish";
import { plainTotals } from "../../fit/result";
import { requireFrequencies, type Study, studyData } from "../../fit/study";
import { identificationWarnings } from "../../fit/warnings";
import { LOG_LIKELIHOOD } from "../../wasm/layout";
import { across, type PerParameter, percentile, standardDeviation } from "./estimates";
import type { BootstrapPlan } from "./plan";
import { type Failure, Replicator } from "./replicates";

export interface BootstrapResult<Component = unknown> {
  readonly standardErrors: PerParameter<Component>;
  /** Percentile intervals. */
  readonly intervals: { readonly lower: PerParameter<Component>; readonly upper: PerParameter<Component> };
  readonly level: number;
  /** The replicates asked for. */
  readonly replicates: number;
  /** The parameters of each that succeeded, with the components in the model's order. */
  readonly estimates: readonly PerParameter<Component>[];
  /** How many gave no estimate, by cause. They are left out, not drawn again. */
  readonly failures: Readonly<Record<Failure, number>>;
  readonly warnings: readonly Warning[];
}

/** Relative. A fit in f32 reports its log-likelihood to about this. */
const LIKELIHOOD_SLACK = 1e-5;
/** A model this far below the optimum's log-likelihood is half a standard error from it. */
const NOTABLE_GAIN = 0.125;

function requireObservations(study: Study): void {
  requireFrequencies(study, "which is how many rows each replicate would draw");
  if (study.constraints.profile.survey.weight >= 2 - 1e-6) return;
  throw new MixtureError("too-few-rows", "One row cannot be resampled. Pass the data that was fitted.");
}

/** The optimum that the replicates scatter about, once the data has proved to be the fit's own. */
function* optimum({ fitted, init }: BootstrapPlan, study: Study, warnings: Warning[]): Program<Ascent> {
  const { emission, latent, constraints, settings } = study;
  const model = init as Model;
  const pass = { kind: "pass", emission, latent, precision: "f64", model, likelihoodOnly: true } as const;
  const logLikelihood = (yield* ask(pass))[LOG_LIKELIHOOD];
  const claimed = fitted.logLikelihood ?? logLikelihood;
  const slack = LIKELIHOOD_SLACK * (Math.abs(claimed) + constraints.profile.survey.weight);
  if (!(Math.abs(logLikelihood - claimed) <= slack)) {
    throw new MixtureError(
      "invalid-data",
      `The model has a log-likelihood of ${logLikelihood} on this data, but the fit reported ${claimed}. ` +
        "Pass the data that was fitted, with the same sampleWeights, censored and truncated.",
    );
  }
  const polish = new Polish({ ...study, settings: { ...settings, tolerance: 1e-5, precision: "f64" } }, model, 0);
  yield* polish.advance();
  const gain = (yield* plainTotals(polish))[LOG_LIKELIHOOD] - logLikelihood;
  // A shrunk fit stops sooner, and its likelihood is not what it maximises.
  const notable = polish.isShrunk ? (study.unit * freeParameters(study, model.k, model.d)) / 4 : NOTABLE_GAIN;
  if (!(Math.abs(gain) < notable)) {
    const message =
      `The model is not at an optimum: refitting changes its log-likelihood by ${Number(gain.toPrecision(3))}, and the ` +
      "errors are those of the refit. Pass the fit's own shrinkage, regularization, minVariance and fixed, or let it converge.";
    warnings.push({ code: "not-converged", message });
  }
  return polish.ascent;
}

function describeFailures({ empty, collapsed, notConverged }: Record<Failure, number>, replicates: number): string {
  const causes = [
    empty > 0 && `${empty} left a component empty`,
    collapsed > 0 && `${collapsed} collapsed a component onto too few rows`,
    notConverged > 0 && `${notConverged} did not converge`,
  ];
  const remedy = empty + collapsed > 0 ? 'Use method: "reweight", or a smaller k.' : "Raise maxIterations.";
  return `Of ${replicates} replicates, ${causes.filter(Boolean).join(", ")}. ${remedy}`;
}

/** A whole bootstrap, for any driver. */
export function* bootstrapProgram<Component>(plan: BootstrapPlan<Component>): Program<BootstrapResult<Component>> {
  const { k, replicates, level } = plan;
  const study = yield* studyData(plan.emission, plan.settings, k, false);
  const { emission, d } = study;
  requireObservations(study);
  const warnings = identificationWarnings(study, k);
  const { model: fit, fitting } = yield* optimum(plan, study, warnings);
  const rows = study.sample.complete
    ? study.sample
    : foldRows(
        batchRows(yield* ask({ kind: "sample", emission, precision: "f64", size: 1e15, weight: 0, seed: 0 }), d),
        false,
      );

  const replicator = new Replicator({ ...study, constraints: fitting.constraints }, fit, rows, plan.method);
  const failures = { empty: 0, collapsed: 0, notConverged: 0 };
  const estimates: PerParameter<Component>[] = [];
  for (const outcome of yield* runAll(range(replicates).map((index) => () => replicator.outcome(index)))) {
    if (typeof outcome === "string") failures[outcome]++;
    else {
      const model = withValues(fit, Float64Array.from(outcome.values));
      estimates.push({ weights: outcome.weights, components: unpackComponents(emission, model) });
    }
  }
  if (estimates.length < 2) throw new MixtureError("fit-failed", describeFailures(failures, replicates));
  if (estimates.length < replicates) {
    const message = `${describeFailures(failures, replicates)} They are left out, so the errors may be too small.`;
    warnings.push({ code: "failed-replicates", message });
  }
  const tail = (1 - level) / 2;
  if (tail * (estimates.length + 1) < 1 - 1e-9) {
    const message = `${estimates.length} estimates are too few for a level of ${level}, so the intervals are too narrow. Use at least ${Math.ceil(1 / tail - 1 - 1e-9)} replicates.`;
    warnings.push({ code: "few-replicates", message });
  }
  const [standardErrors, lower, upper] = across(estimates, (numbers) => [
    standardDeviation(numbers.sort()),
    percentile(numbers, tail),
    percentile(numbers, 1 - tail),
  ]);
  return {
    standardErrors,
    intervals: { lower, upper },
    level,
    replicates,
    estimates,
    failures,
    warnings,
  };
}
