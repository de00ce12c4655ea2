import { checkBoolean, checkKeys, refuse } from "../base/check";
import type { Family } from "../contract/emission";
import { createFamily } from "../contract/family";
import { SCALAR, type Shape } from "../contract/shapes";
import { conforms } from "./gaussian/conformity";
import { gaussianEmission, gaussianSchema } from "./gaussian/emission";
import { FULL, TIED } from "./gaussian/structure";
import { closedFormKernel, NORMAL_FORM } from "./intervals/closed-form";
import { LeastRows, tabulating } from "./intervals/tabulated";

export interface NormalComponent {
  readonly mean: number;
  readonly sd: number;
}

export interface NormalFamily extends Family<NormalComponent> {
  readonly name: "normal";
  readonly equalVariance: boolean;
}

/** A standard deviation's square, which must itself be a positive, finite double. */
export function varianceOfSd(sd: unknown, label: string): number {
  if (typeof sd === "number" && sd >= 1e-150 && sd <= 1e150) return sd * sd;
  return refuse(label, "a number above 0 (from 1e-150 to 1e150)", sd, "invalid-model");
}

/** A standard deviation to users, and a variance to the Gaussian's code. */
const SQUARED: Shape = {
  size: () => 1,
  pack: (sd, label, _, values, at) => values.set([varianceOfSd(sd, label)], at),
  unpack: (values, at) => Math.sqrt(values[at]),
};

/** Normal components of one variable. With `equalVariance` (default false) they share one standard deviation. */
export function normal(options?: { readonly equalVariance?: boolean }): NormalFamily {
  const { equalVariance: given = false } = checkKeys(options, ["equalVariance"], "normal()");
  const equalVariance = checkBoolean(given, "equalVariance");
  const structure = equalVariance ? TIED : FULL;
  const shared = gaussianEmission(structure, "equalVariance", () => normal({ equalVariance }));
  const schema = gaussianSchema<NormalComponent>(structure, "equalVariance", SCALAR, "sd", SQUARED, conforms);
  return createFamily(
    { name: "normal", equalVariance },
    {
      ...shared,
      schema,
      columns: { ...shared.columns, univariate: true },
      intervals: tabulating(LeastRows.closedForm, closedFormKernel(NORMAL_FORM)),
    },
  );
}
