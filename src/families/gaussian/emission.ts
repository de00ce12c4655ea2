// Everything about a Gaussian family but the shape in which users see its components.

import { randomNormal } from "d3-random";
import { MixtureError } from "../../base/errors";
import { limits } from "../../base/limits";
import { multiplyLower, triangle } from "../../base/math/cholesky";
import { copyOf, zeros } from "../../base/math/vector";
import type { Emission, Family } from "../../contract/emission";
import type { Definition } from "../../contract/family";
import type { Kernel } from "../../contract/kernel";
import { boundOf, type Components, leadingValue, offsetOf, withValues } from "../../contract/model";
import { Schema } from "../../contract/schema";
import { type Shape, SYMMETRIC } from "../../contract/shapes";
import type { Spread } from "../../contract/spread";
import type { Profile } from "../../data/profile";
import { cholesky } from "../../wasm/cholesky";
import { normalDistribution } from "../common/distributions";
import { gridExcess } from "../common/resolution";
import { closedFormKernel, NORMAL_FORM } from "../intervals/closed-form";
import { gaussianConditioning } from "./condition";
import { factorAll, factorsOf, pivotOf } from "./factor";
import { denseKernel } from "./kernels";
import { constrain, maximize } from "./maximize";
import { CORRELATED, type Completion } from "./missing-kernel";
import { gaussianShrinkage } from "./shrinkage";
import { type Structure, varianceIndex } from "./structure";

/** f32 has seven digits. A component must leave about four of them for its own rows. */
export const SINGLE_REACH = 2000;

export interface GaussianDefinition extends Omit<Definition, "schema"> {
  readonly structure: Structure;
}

/** The covariance structure of `gaussian()` or `normal()`, for the methods that are for Gaussians only. */
export function gaussianStructureOf(emission: Emission): Structure | undefined {
  return (emission as Partial<GaussianDefinition>).structure;
}

/** What a structure needs and the full one does not: its ways through a tile, and its check. */
export interface Ways {
  /** The cheapest kernel that keeps its digits. The model must be factored. */
  kernel(model: Components): Kernel;
  /** Whether that kernel keeps them in f32 too, if the plain one would. */
  suitsFloat32?(model: Components): boolean;
  readonly completion: Completion;
  /** For a few long rows. */
  readonly packed?: Kernel;
  /** Whether a factored model has the structure. */
  conforms?(model: Components, structure: Structure): boolean;
}

/** `pivotAt` is the part of component j's variance in column a that other columns do not explain. */
export function keepsDigitsInFloat32(
  model: Components,
  { survey }: Profile,
  varianceAt: (j: number, a: number) => number,
  pivotAt: (j: number, a: number) => number,
): boolean {
  for (let j = 0; j < model.k; j++) {
    for (let a = 0; a < model.d; a++) {
      const distance = Math.abs(leadingValue(model, j, a) - survey.mean[a]) + Math.sqrt(survey.variance[a]);
      const pivot = pivotAt(j, a);
      if (distance > SINGLE_REACH * Math.sqrt(pivot) || varianceAt(j, a) > SINGLE_REACH * pivot || pivot < 1e-24)
        return false;
    }
  }
  return true;
}

function spreadOf(structure: Structure): Spread {
  return {
    rowsAbsorbed: structure.rowsAbsorbed,
    logWidth: (model, j, a) => 0.5 * Math.log(pivotOf(model, structure, j, a)),
    unresolved(model, j, a, profile) {
      // A column that is constant in all the data adds the same to every fit.
      if (profile.isConstant(a)) return 0;
      return gridExcess(
        pivotOf(model, structure, j, a),
        profile.step(structure.isotropic ? profile.finestColumn() : a),
      );
    },
  };
}

/** Throws unless the covariances are positive definite and have the structure. */
function validate(model: Components, structure: Structure, name: string, conforms?: Ways["conforms"]): void {
  const factored = withValues(model, model.values);
  const indefinite = factorAll(factored, { ...structure, shared: false });
  if (indefinite >= 0) {
    throw new MixtureError("invalid-model", `components[${indefinite}].covariance is not positive definite.`);
  }
  if (conforms?.(factored, structure) ?? true) return;
  throw new MixtureError(
    "invalid-model",
    `The spread of the components does not have the structure "${name}". Correct it, or use a family with a free covariance.`,
  );
}

export function checkMatrixDimensions(d: number): void {
  if (d <= limits.matrixDimensions) return;
  throw new MixtureError(
    "too-large",
    `A covariance matrix of ${d} variables has ${d * d} entries, and the limit is ${limits.matrixDimensions} variables. ` +
      'Use gaussian({ covariance: "diagonal" }), or check that rows and columns are not swapped.',
  );
}

/** The schema `{ mean, [key] }`, where `key` names the spread, whose packed form is the structure's. */
export function gaussianSchema<Component>(
  structure: Structure,
  name: string,
  mean: Shape,
  key: string,
  shape: Shape,
  conforms: Ways["conforms"],
): Schema<Component> {
  return new Schema(
    {
      mean: { domain: "real", shape: mean },
      [key]: { domain: shape === SYMMETRIC ? "real" : "positive", shape, free: structure.parameterCount },
    },
    { check: (components) => validate(components, structure, name, conforms) },
  );
}

/** `name` is the structure's, for messages. `unstructured` gives the family with the same keys and no structure. */
export function gaussianEmission(
  structure: Structure,
  name: string,
  unstructured: () => Family,
  ways: Ways = { kernel: () => denseKernel, completion: CORRELATED },
): GaussianDefinition {
  const { dense } = structure;
  return {
    structure,
    columns: { shiftable: true, packed: ways.packed },
    varianceOptions: ["regularization", "minVariance"],
    spread: spreadOf(structure),
    shrinkage: gaussianShrinkage(structure),
    conditioning: gaussianConditioning(structure, unstructured, ways.completion),
    intervals: () => closedFormKernel(NORMAL_FORM),
    location: leadingValue,
    distribution: (model, j) =>
      normalDistribution(model.values[offsetOf(model, j)], Math.sqrt(model.values[offsetOf(model, j) + 1])),

    sampler(model, j, random) {
      const { d, values } = model;
      const at = offsetOf(model, j);
      const normal = randomNormal.source(random)();
      const lower = dense ? zeros(triangle(d)) : copyOf(values, at + d, d).map(Math.sqrt);
      const draw = zeros(d);
      if (dense) cholesky(values, at + d, d, lower, 0);
      return (out, row) => {
        for (let a = 0; a < d; a++) draw[a] = dense ? normal() : normal() * lower[a];
        if (dense) multiplyLower(lower, 0, d, draw, draw);
        for (let a = 0; a < d; a++) out[row + a] = values[at + a] + draw[a];
      };
    },

    starts: {
      unitDependent: structure.unitDependent,
      cost: (d) => (dense && !structure.shared ? d * (d + 5) : 4 * d),
      cover(profile, values, at) {
        const { mean, variance } = profile.survey;
        for (let a = 0; a < mean.length; a++) {
          values[at + a] = mean[a];
          values[at + mean.length + varianceIndex(dense, a)] = profile.floored(a, variance[a], mean[a]);
        }
      },
    },

    kernel(model) {
      factorsOf(model, structure);
      return ways.kernel(model);
    },

    maximize(next, anchor, totals, constraints) {
      factorsOf(anchor, structure);
      return maximize(next, anchor, totals, constraints, structure, name);
    },

    geometry: {
      restore: (model, near, constraints) => constrain(model, near, structure, name, constraints, true),

      sensitivity(model, j, out, at) {
        const { d, values } = model;
        const from = offsetOf(model, j) + d;
        for (let a = 0, entry = at + d; a < d; a++) {
          out[at + a] = 1 / Math.sqrt(values[from + varianceIndex(dense, a)]);
          for (let b = dense ? 0 : a; b <= a; b++)
            out[entry++] = out[at + a] * out[at + b] * (a === b ? Math.SQRT1_2 : 1);
        }
      },
    },

    rounding: {
      // A pivot at its bound is a small difference of large numbers, and the likelihood is not level in it.
      boundNoise(model) {
        const { k, d, values } = model;
        let noise = 0;
        for (let j = 0; j < k; j++) {
          for (let a = 0; a < d; a++) {
            if (boundOf(model, j, a) === 0) continue;
            const variance = values[offsetOf(model, j) + d + varianceIndex(dense, a)];
            noise += (model.shares[j] * Number.EPSILON * variance) / pivotOf(model, structure, j, a);
          }
        }
        return noise;
      },

      suitsFloat32(model, profile) {
        const varianceOf = (j: number, a: number): number => leadingValue(model, j, model.d + varianceIndex(dense, a));
        if (!keepsDigitsInFloat32(model, profile, varianceOf, (j, a) => pivotOf(model, structure, j, a))) return false;
        return ways.suitsFloat32?.(model) ?? true;
      },
    },
  };
}
