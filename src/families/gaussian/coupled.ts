// Bounds for the structures that tie components together in part. Holding up one pivot of the result would break
// the structure, so where the exact M-step collapses, the samples are held up and the M-step is taken again.

import { copyOf, copyRange, range, zeros } from "../../base/math/vector";
import type { Constraints } from "../../contract/m-step";
import { Bound, boundOf, type Components, leadingValue, offsetOf, setBound, withValues } from "../../contract/model";
import { precisionOf } from "../../wasm/cholesky";
import {
  type Bounding,
  boundAndFactor,
  factorAll,
  factorOffset,
  factorsOf,
  pivotOf,
  SINGULAR,
  traceOfProduct,
} from "./factor";
import { type Coupling, covarianceSize, DIAGONAL, FULL, type Structure, varianceIndex } from "./structure";

/** A bound on a sample's pivot that is less than this share of the result's pivot did not affect the result. */
const IDLE_BOUND = 1e-3;
/**
 * A flat component pins the axes that it shares, which then creep for thousands of iterations towards a fit that is
 * no less degenerate. A step of theirs is taken only if it lowers the misfit by this much.
 */
const CREEP = 1e-3;

/** Gives `model` the covariances of `from`, and their bounds. */
function copyCovariances(from: Components, model: Components): void {
  const { k, d, values } = model;
  for (let j = 0; j < k; j++) {
    const at = offsetOf(model, j) + d;
    copyRange(from.values, at, values.length / k - d, values, at);
  }
  model.bounds = from.bounds?.slice();
  model.derived = from.derived;
}

/** The exact M-step, factored. Returns false if its result has collapsed. */
function coupleExactly(
  model: Components,
  near: Components,
  structure: Structure,
  { profile, minVariance }: Constraints,
): boolean {
  factorsOf(near, structure);
  const axes = (structure.coupling as Coupling).fit(model, near, minVariance);
  const rule: Bounding["rule"] = (j, a, pivot, diagonal) =>
    pivot > SINGULAR * diagonal && profile.floored(a, pivot, leadingValue(model, j, a)) === pivot ? pivot : Number.NaN;
  return factorAll(model, structure, { rule, clear: profile.clearOfFloors() }, axes) < 0;
}

/** −2Q per row, up to a constant, for the covariances of `model` and the sample covariances of `samples`. */
function misfit(model: Components, samples: Components, dense: boolean): number {
  const { k, d } = model;
  const derived = model.derived as Float64Array;
  const precision = zeros(covarianceSize(dense, d));
  let total = 0;
  for (let j = 0; j < k; j++) {
    const at = offsetOf(model, j) + d;
    let own = 2 * derived[factorOffset(model, j)];
    if (dense) {
      precisionOf(derived, factorOffset(model, j) + 1, d, precision);
      own += traceOfProduct(precision, samples.values, at, d);
    } else for (let a = 0; a < d; a++) own += samples.values[at + a] / model.values[at + a];
    total += samples.shares[j] * own;
  }
  return total;
}

/** Whether no variance, in any direction, is below `least`. */
function isAbove(model: Components, least: number, structure: Structure): boolean {
  const { k, d } = model;
  const lowered = withValues(model, copyOf(model.values));
  for (let j = 0; j < k; j++) {
    for (let a = 0; a < d; a++)
      lowered.values[offsetOf(model, j) + d + varianceIndex(structure.dense, a)] -= least * (1 - 1e-6);
  }
  return factorAll(lowered, structure) < 0;
}

/** Replaces the model's sample covariances by bounded ones of the structure, no less likely than those of `anchor`. */
export function coupleAndFactor(
  model: Components,
  anchor: Components,
  structure: Structure,
  constraints: Constraints,
): boolean {
  const { k, d, values } = model;
  const { dense } = structure;
  const { minVariance, afresh } = constraints;
  const coupling = structure.coupling as Coupling;
  const samples = withValues(model, copyOf(values));
  if (coupleExactly(model, anchor, structure, constraints)) return true;

  const free = dense ? FULL : DIAGONAL;
  const lifted = withValues(model, copyOf(samples.values));
  if (!boundAndFactor(lifted, undefined, free, { ...constraints, minVariance: 0 }, false)) return false;
  copyRange(lifted.values, 0, values.length, values, 0);
  model.bounds = undefined;
  const axes = coupling.fit(model, anchor, minVariance);
  const lost: [j: number, a: number][] = [];
  const rule: Bounding["rule"] = (j, a, pivot, diagonal) => {
    if (pivot > (SINGULAR / 10) * diagonal) return pivot;
    lost.push([j, a]);
    return Number.NaN;
  };
  const factored = factorAll(model, structure, { rule, clear: zeros(d) }, axes) < 0;
  const everywhere = range(d).map((a) => range(k).every((j) => model.shares[j] === 0 || boundOf(lifted, j, a) !== 0));
  const pinned =
    coupling.turnsTogether && lifted.bounds?.some((bound, i) => bound === Bound.collinear && !everywhere[i % d]);
  const better = factored && misfit(model, samples, dense) + (pinned ? CREEP : 0) <= misfit(anchor, samples, dense);
  // A start that the search has pieced together need not have the structure, so it is nothing to fall back on.
  if (!better && !afresh && (minVariance === 0 || isAbove(anchor, minVariance, structure)))
    copyCovariances(anchor, model);
  else if (!factored) return false;

  for (const [j, a] of lost) setBound(model, j, a, Bound.collinear);
  for (let a = 0; a < d; a++) {
    for (let j = 0; j < k; j++) {
      const bound = boundOf(lifted, j, a);
      const idle = pivotOf(lifted, free, j, a) < IDLE_BOUND * pivotOf(model, structure, j, a);
      if (bound !== 0 && (everywhere[a] || coupling.ownShape || !idle)) setBound(model, j, a, bound);
    }
  }
  return true;
}

/** Projects extrapolated covariances onto the structure. Where `near` has collapsed, its own are kept. */
export function recouple(model: Components, near: Components, structure: Structure, constraints: Constraints): boolean {
  if (!near.bounds?.some((bound) => bound === Bound.floor || bound === Bound.collinear))
    return coupleExactly(model, near, structure, constraints);
  copyCovariances(near, model);
  return true;
}
