// The options of `fitBayesian`, validated once.

import { checkKeys } from "../../base/check";
import { isRecord, MixtureError } from "../../base/errors";
import type { Family } from "../../contract/emission";
import { emissionOf } from "../../contract/family";
import { gaussianStructureOf } from "../../families/gaussian/emission";
import type { Structure } from "../../families/gaussian/structure";
import { type FitOptions, type FitPlan, planFit } from "../../fit/options";
import { planSelect, type SelectPlan } from "../../fit/select-options";
import type { Mixture } from "../../model/mixture";
import { familyLabel } from "../../model/print";
import { type BayesianPrior, type PriorPlan, planPrior } from "./prior";

export interface BayesianProgress<Component = unknown> {
  /** From 1, within the final run. */
  readonly iteration: number;
  readonly elbo: number;
  readonly model: Mixture<Component>;
}

const SHARED_OPTIONS = [
  "fields",
  "sampleWeights",
  "starts",
  "seed",
  "tolerance",
  "maxIterations",
  "regularization",
  "minVariance",
  "accelerate",
] as const;

export interface BayesianOptions<Component = unknown> extends Pick<FitOptions, (typeof SHARED_OPTIONS)[number]> {
  /** `normal()`, or `gaussian()` with a full, tied, diagonal or spherical covariance. Default: that of `init`, or `gaussian()`. */
  readonly family?: Family<Component>;
  /** The most components that may be used. Default: that of `init`, or 20, or more if the data shows more. */
  readonly k?: number;
  /** One start, taken as the posterior's shares of the rows, means and covariances. No component is then left out. */
  readonly init?: Mixture<Component>;
  readonly prior?: Partial<BayesianPrior>;
  /** Called after each iteration of the final run. */
  readonly onIteration?: (progress: BayesianProgress<Component>) => void;
}

export interface BayesianPlan<Component = unknown> extends FitPlan<Component> {
  readonly prior: PriorPlan;
  /** The prior for data that seems to hold so many components. It has room for more than `k` only if k was left out. */
  priorFor(components: number): PriorPlan;
  /** The maximum-likelihood fits to start from. */
  readonly sweep: SelectPlan;
}

const DEFAULT_K = 20;

/** The structure of a family that has a conjugate update. */
function structureOf(family: Family): Structure {
  const structure = gaussianStructureOf(emissionOf(family));
  if (structure && !structure.coupling && (structure.dense || !structure.shared)) return structure;
  const label = familyLabel(family);
  throw new MixtureError(
    "unsupported",
    `fitBayesian() takes normal(), or gaussian() with a "full", "tied", "diagonal" or "spherical" covariance, not ${label}. Use select() to choose k.`,
  );
}

/** `more` names options that the caller reads itself. */
export function planBayesian<Component>(
  given: unknown,
  owner: string,
  more: readonly string[] = [],
): BayesianPlan<Component> {
  const known = ["family", "k", "init", "prior", "onIteration", ...SHARED_OPTIONS, ...more];
  if (isRecord(given) && given.shrinkage !== undefined)
    throw new MixtureError(
      "invalid-option",
      `${owner} takes no shrinkage, since its prior does that job. Set prior instead.`,
    );
  const hidden = ["truncated", "censored"].find((name) => isRecord(given) && given[name] !== undefined);
  if (hidden)
    throw new MixtureError(
      "unsupported",
      `${owner} has no update for ${hidden} rows. To choose k for them, use select().`,
    );
  const { prior: givenPrior, ...options } = checkKeys(given, known, owner);
  const open = options.init === undefined && options.k === undefined;
  if (open) options.k = DEFAULT_K;
  // Refused first, so that the reason given is this one and not that a family lacks its levels.
  if (options.family !== undefined) structureOf(options.family as Family);
  const plan = planFit<Component>({ ...options, missing: "error" }, owner, more);
  const { family, weightsFrom } = plan.emission;
  if (weightsFrom)
    throw new MixtureError("unsupported", "fitBayesian() has no prior for weightsFrom. Use fit() or select().");
  const prior = planPrior(givenPrior, plan.k, structureOf(family));
  const { fields, starts, seed, regularization, minVariance } = options;
  const priorFor = (components: number): PriorPlan =>
    open && components >= DEFAULT_K ? planPrior(givenPrior, 2 * components, structureOf(family)) : prior;
  // A prior that favours many components may want more than the BIC does, so every k is tried if they are few.
  const triesAll = prior.concentration > 1 && plan.k <= DEFAULT_K;
  const k = open && !triesAll ? undefined : { max: plan.k };
  const sweep = planSelect({ family, k, fields, starts, seed, regularization, minVariance }, owner);
  return { ...plan, prior, priorFor, sweep: { ...sweep, open: !triesAll } };
}
