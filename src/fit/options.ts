// The options of a fit, validated once into their own type.

import {
  checkBoolean,
  checkChoice,
  checkFunction,
  checkInteger,
  checkKeys,
  checkNonNegative,
  checkSeed,
  refuse,
} from "../base/check";
import { counted, MixtureError } from "../base/errors";
import { requireValuesWithinLimit } from "../base/limits";
import type { Emission, Family } from "../contract/emission";
import { checkShape, emissionOf } from "../contract/family";
import { type Fixed, type FixedMask, mixtureWith, readFixed } from "../contract/fixed";
import { mixtureOf, type Specification } from "../contract/latent";
import { MISSING_CHOICES, type Missing, marginalizing } from "../contract/missing";
import type { Model } from "../contract/model";
import { familyFor, packModel } from "../contract/packing";
import { ROW_OPTIONS, type RowOptions, type Rows, toRows } from "../data/rows";
import { fullGaussian } from "../families/gaussian/structured";
import { checkTruncation, type Truncation, truncating } from "../families/intervals/truncate";
import { boundEmission, checkFields, type Mixture, packedModel } from "../model/mixture";
import type { Precision } from "../wasm/instance";
import { bindToData, type Evidence } from "./heading";

export interface Progress<Component = unknown> {
  /** `"search"` races the starts, on a sample if the data is large; `"polish"` runs the winner on all rows. */
  readonly phase: "search" | "polish";
  /** Which start this is, from 0. */
  readonly start: number;
  /** From 1, within this start and phase. */
  readonly iteration: number;
  /** The total; in a search on a sample, an estimate of it; and while a fit is shrunk, less its penalty. */
  readonly logLikelihood: number;
  readonly model: Mixture<Component>;
}

/** The options that `fit` and `select` share. */
export interface CommonOptions<Component = unknown> extends RowOptions {
  /** For data given as records: the fields to use, in order. */
  readonly fields?: readonly string[];
  /** Fields of which the mixing weights are a multinomial logit. Default: those of `init`, or none. */
  readonly weightsFrom?: readonly string[];
  /** Only values from low to high, of one variable, could be seen. The model describes the whole population. */
  readonly truncated?: Truncation;
  /** How many starts to race. Default: chosen from the data's size and from how much the starts disagree. */
  readonly starts?: number;
  /** Default: 0, so the same call gives the same result. */
  readonly seed?: number;
  /**
   * The estimated gain in total log-likelihood still to come at which to stop; 0 runs exactly `maxIterations`
   * M-steps. Default: 1e-9 per row for small problems, rising to 0.01 per parameter for large ones.
   */
  readonly tolerance?: number;
  /** For the final run on all rows. Default: 5000. */
  readonly maxIterations?: number;
  /**
   * `"auto"`, the default, shrinks a fit that the data does not support well, by as much as the data suggests.
   * 0 is plain maximum likelihood, with a deeper search. Any other number is the prior's strength, in rows.
   */
  readonly shrinkage?: "auto" | number;
  /** Added to every variance after each M-step, as scikit-learn's `reg_covar` is. Default: 0. */
  readonly regularization?: number;
  /** The least variance in any direction. Default: none. */
  readonly minVariance?: number;
  /** `false` is textbook EM. Default: `true`. */
  readonly accelerate?: boolean;
  /** `"f32"` doubles the lanes and keeps sums in f64. Default: f64, but a long search or climb may use f32 where that is safe. */
  readonly precision?: Precision;
  /**
   * `"marginalize"` takes NaN and `null` for values missing at random. It is always in f64.
   * Default: that of `init`, or `"error"`.
   */
  readonly missing?: Missing;
  readonly onIteration?: (progress: Progress<Component>) => void;
}

export interface FitOptions<Component = unknown> extends CommonOptions<Component> {
  /** Default: that of `init`, or `gaussian()`. */
  readonly family?: Family<Component>;
  /** The number of components. Default: that of `init`. */
  readonly k?: number;
  /** One start, exactly here, with the components' order kept. */
  readonly init?: Mixture<Component>;
  /** The weights and parameters that keep their values in `init`. Default: none. */
  readonly fixed?: Fixed<Component>;
}

export const COMMON_OPTIONS: readonly string[] = /* @__PURE__ */ ROW_OPTIONS.concat([
  "fields",
  "weightsFrom",
  "truncated",
  "starts",
  "seed",
  "tolerance",
  "maxIterations",
  "shrinkage",
  "regularization",
  "minVariance",
  "accelerate",
  "precision",
  "missing",
  "onIteration",
]);
const FIT_OPTIONS: readonly string[] = /* @__PURE__ */ COMMON_OPTIONS.concat(["family", "k", "init", "fixed"]);

/** Plain data, apart from `report`. */
export interface Settings {
  readonly fields: readonly string[] | undefined;
  readonly starts: number | undefined;
  readonly seed: number;
  readonly tolerance: number | undefined;
  readonly maxIterations: number;
  readonly shrinkage: "auto" | number;
  readonly regularization: number;
  readonly minVariance: number;
  readonly accelerate: boolean;
  readonly precision: Precision;
  /** Set where the fit is left to find its own way, so that it may climb in f32. */
  readonly mayNarrow: boolean;
  /** True if NaN and `null` are unobserved values. */
  readonly missing?: boolean;
  readonly truncated?: Truncation;
  readonly fixed?: FixedMask;
  /** The most rows to which the search may enlarge its sample. */
  readonly largestSample?: number;
  readonly report: ((progress: Progress) => void) | undefined;
}

export interface FitPlan<Component = unknown> extends Specification<Component> {
  readonly k: number;
  readonly init: Model | undefined;
  readonly settings: Settings;
}

function checkStrength(value: unknown): number {
  if (Number.isFinite(value) && (value as number) >= 0) return value as number;
  return refuse("shrinkage", '"auto", or a number of rows of at least 0', value);
}

export function readSettings(options: Record<string, unknown>): Settings {
  const { starts, seed = 0, tolerance, maxIterations = 5000, regularization = 0, minVariance = 0 } = options;
  const { accelerate = true, precision = "f64", onIteration } = options;
  // Whoever sets a start and a number of steps, or fixes parameters, is describing the estimator exactly.
  const literal = options.fixed !== undefined || (options.init !== undefined && tolerance === 0);
  const { shrinkage = literal ? 0 : "auto" } = options;
  const missing = checkChoice(options.missing ?? "error", "missing", MISSING_CHOICES) === "marginalize";
  const asked = checkChoice(precision, "precision", ["f64", "f32"]);
  return {
    fields: checkFields(options.fields),
    starts: starts === undefined ? undefined : checkInteger(starts, "starts", 1),
    seed: checkSeed(seed),
    tolerance: tolerance === undefined ? undefined : checkNonNegative(tolerance, "tolerance"),
    maxIterations: checkInteger(maxIterations, "maxIterations", 0),
    shrinkage: shrinkage === "auto" ? shrinkage : checkStrength(shrinkage),
    regularization: checkNonNegative(regularization, "regularization"),
    minVariance: checkNonNegative(minVariance, "minVariance"),
    accelerate: checkBoolean(accelerate, "accelerate"),
    precision: missing ? "f64" : asked,
    mayNarrow: !missing && [options.precision, options.init, tolerance].every((option) => option === undefined),
    missing,
    truncated: checkTruncation(options.truncated),
    report: onIteration === undefined ? undefined : (checkFunction(onIteration, "onIteration") as Settings["report"]),
  };
}

function conflict(message: string): MixtureError {
  return new MixtureError("invalid-option", message);
}

/** A start with constant weights serves a fit with `weightsFrom` too. */
function componentsToStart({ components, weights }: Mixture<unknown>, { weightsFrom }: Emission): readonly unknown[] {
  if (weightsFrom === undefined) return components;
  const coefficients = weightsFrom.map(() => 0);
  return components.map((own, j) => ({
    logit: { intercept: Math.log(weights[j] || 1), coefficients },
    ...(own as object),
  }));
}

/** `more` names options that the caller reads itself. `evidence` is for the columns' names and levels. */
export function planFit<Component>(
  given: FitOptions<Component>,
  owner: string,
  more: readonly string[] = [],
  evidence?: Evidence,
): FitPlan<Component> {
  const options = checkKeys(given, FIT_OPTIONS.concat(more), owner);
  const model = options.init as Mixture<Component> | undefined;
  let init = model === undefined ? undefined : packedModel(model, "init");
  const {
    family = model?.family ?? fullGaussian(),
    k: count = init?.k,
    fields = model?.fields,
    missing = model?.missing,
    weightsFrom = model?.weightsFrom,
  } = options;
  if (count === undefined)
    throw conflict(`${owner} needs k, the number of components, or init. To have k chosen, use select().`);
  if (count === "auto" || typeof count === "object")
    refuse("k", "one whole number (select() chooses among several)", count);
  const k = checkInteger(count, "k", 1);
  const known = {
    ...evidence,
    dimensions: init?.d ?? evidence?.dimensions,
    levels: model && boundEmission(model).columns.levels,
  };
  const bound = bindToData(
    [emissionOf(familyFor(family as Family<Component>, model?.components))],
    { ...options, fields, weightsFrom },
    known,
  );
  const settings = readSettings({ ...options, fields: bound.fields, missing });
  const [plain] = bound.emissions;
  const emission = truncating(settings.missing ? marginalizing(plain) : plain, settings.truncated);
  if (model !== undefined) {
    if (k !== model.k) throw conflict(`k is ${k}, but init has ${counted(model.k, "component")}. Leave k out.`);
    if ((settings.starts ?? 1) > 1)
      throw conflict(`init is one start, but starts is ${settings.starts}. Leave one of them out.`);
    if (emission.family.name !== model.family.name) {
      throw conflict(
        `family is ${emission.family.name}(), but init is a mixture of ${model.family.name}(). Leave family out.`,
      );
    }
    // A start from another structure of the same family serves, if it has this one too.
    if (emission.family !== model.family || weightsFrom)
      init = packModel(emission, model.weights, componentsToStart(model, emission));
    init = emission.truncation?.seen(init as Model) ?? init;
  }
  if (options.fixed === undefined) return { ...mixtureOf(emission), k, init, settings };
  if (init === undefined) throw conflict("fixed holds parameters at their values in init, so it needs init too.");
  const fixed = readFixed(emission, init, options.fixed);
  return { ...mixtureWith(emission, fixed), k, init, settings: { ...settings, fixed } };
}

/** The rows of an in-memory fit, refused here if they or the model would be too large. */
export function rowsToFit(
  data: unknown,
  options: RowOptions | undefined,
  settings: Settings,
  { columns: { levels } }: Emission,
  dimensions?: number,
): Rows {
  const rows = toRows(data, options ?? {}, {
    fields: settings.fields,
    dimensions,
    allowMissing: settings.missing,
    levels,
  });
  requireValuesWithinLimit(rows.table.rows, rows.table.dimensions, "The data", "Fit it in pieces with fitChunks.");
  return rows;
}

export function rowsForPlan(data: unknown, options: RowOptions, plan: FitPlan): Rows {
  const rows = rowsToFit(data, options, plan.settings, plan.emission, plan.init?.d);
  checkShape(plan.emission, plan.k, rows.table.dimensions);
  return rows;
}
