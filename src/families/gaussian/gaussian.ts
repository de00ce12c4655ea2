import { checkChoice, checkInteger, checkKeys, refuse } from "../../base/check";
import type { Family } from "../../contract/emission";
import { factorAnalyser } from "./analyser/analyser";
import { type CovarianceStructure, covarianceStructures, structureOf } from "./codes";
import { DIAGONAL, FULL, SPHERICAL, type Structure, TIED } from "./structure";
import { structuredGaussian } from "./structured";
import { waysOf } from "./ways";

export interface GaussianComponent {
  readonly mean: readonly number[];
  /** d×d. */
  readonly covariance: readonly (readonly number[])[];
}

export interface DiagonalGaussianComponent {
  readonly mean: readonly number[];
  /** One per variable. */
  readonly variance: readonly number[];
}

/** Its covariance is loadings·loadingsᵀ + diag(variance). */
export interface FactorGaussianComponent extends DiagonalGaussianComponent {
  /** d×rank. */
  readonly loadings: readonly (readonly number[])[];
}

export type MatrixCovariance = "full" | "tied" | CovarianceStructure;
export type AxisCovariance = "diagonal" | "spherical";
export type Covariance = MatrixCovariance | AxisCovariance | "factor";

export interface GaussianFamily<Component> extends Family<Component> {
  readonly name: "gaussian";
  readonly covariance: Covariance;
  /** For `"factor"`. A model's family always has it. */
  readonly rank?: number;
}

const NAMED = { full: FULL, tied: TIED, diagonal: DIAGONAL, spherical: SPHERICAL };

/**
 * Gaussian components of any number of variables. `covariance` is `"full"` (the default), `"tied"` (one matrix for
 * all components), `"diagonal"` (independent variables), `"spherical"` (one variance per component) or `"factor"`
 * (diagonal, plus `rank` directions of correlation; left out, the rank is chosen); or one of mclust's codes in `covarianceStructures`, whose components all have a d×d `covariance`.
 */
export function gaussian(options?: { readonly covariance?: MatrixCovariance }): GaussianFamily<GaussianComponent>;
export function gaussian(options: { readonly covariance: AxisCovariance }): GaussianFamily<DiagonalGaussianComponent>;
export function gaussian(options: {
  readonly covariance: "factor";
  readonly rank?: number;
}): GaussianFamily<FactorGaussianComponent>;
export function gaussian(options?: {
  readonly covariance?: Covariance;
}): GaussianFamily<GaussianComponent | DiagonalGaussianComponent>;
export function gaussian(options?: unknown): GaussianFamily<unknown> {
  const { covariance: given = "full", rank } = checkKeys(options, ["covariance", "rank"], "gaussian()");
  const covariance = checkChoice(given, "covariance", [
    ...Object.keys(NAMED),
    "factor",
    ...covarianceStructures,
  ] as Covariance[]);
  if (covariance === "factor")
    return factorAnalyser(rank === undefined ? rank : checkInteger(rank, "rank", 1)) as GaussianFamily<unknown>;
  if (rank !== undefined) refuse("rank", 'left out unless covariance is "factor"', rank);
  const named: Structure | undefined = NAMED[covariance as keyof typeof NAMED];
  const structure = named ?? structureOf(covariance as CovarianceStructure);
  // The components of mclust's codes all have matrices, so that any two can be compared.
  const matrices = structure.dense || named === undefined;
  const unstructured = (): Family => gaussian({ covariance: matrices ? "full" : "diagonal" });
  return structuredGaussian(
    covariance,
    structure,
    matrices,
    unstructured,
    waysOf(structure),
  ) as GaussianFamily<unknown>;
}
