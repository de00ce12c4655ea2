// A Gaussian family of a given structure. The default comes from here and not from `gaussian`, so that a program that
// names no family is bundled without the other structures.

import type { Family } from "../../contract/emission";
import { createFamily, emissionOf } from "../../contract/family";
import { DIAGONAL_MATRIX, SYMMETRIC, VECTOR } from "../../contract/shapes";
import { checkMatrixDimensions, gaussianEmission, gaussianSchema, type Ways } from "./emission";
import { spanEmission } from "./span/emission";
import { FULL, type Structure } from "./structure";

/** With `matrices`, components have a d×d `covariance`, even if the structure is diagonal. */
export function structuredGaussian(
  covariance: string,
  structure: Structure,
  matrices: boolean,
  unstructured: () => Family,
  ways?: Ways,
): Family {
  const shared = gaussianEmission(structure, covariance, unstructured, ways);
  const shape = structure.dense ? SYMMETRIC : matrices ? DIAGONAL_MATRIX : VECTOR;
  const family: Family = createFamily(
    { name: "gaussian", covariance },
    {
      ...shared,
      schema: gaussianSchema(
        structure,
        covariance,
        VECTOR,
        matrices ? "covariance" : "variance",
        shape,
        ways?.conforms,
      ),
      columns: { ...shared.columns, check: matrices ? checkMatrixDimensions : undefined },
      adapt:
        structure.dense && !structure.coupling
          ? (seen) => spanEmission(emissionOf(family), structure, seen)
          : undefined,
    },
  );
  return family;
}

/** `gaussian()`. */
export function fullGaussian(): Family {
  return structuredGaussian("full", FULL, true, fullGaussian);
}
