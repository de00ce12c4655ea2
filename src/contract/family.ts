// The tie between a family, which users hold, and its emission.

import { refuse } from "../base/check";
import { MixtureError } from "../base/errors";
import { deepFreeze } from "../base/freeze";
import { limits } from "../base/limits";
import { range } from "../base/math/vector";
import type { Binding, Columns, Emission, Family, Geometry, Sampler } from "./emission";
import { geometryOf } from "./geometry";
import type { Components } from "./model";
import { Schema } from "./schema";

// A registered symbol, so that the ESM and CommonJS builds accept each other's families.
const EMISSION = Symbol.for("mixtura.emission");

/** An emission as a family's file writes it. */
export type Definition<Component = unknown> = Omit<Emission<Component>, "family" | "geometry"> & {
  readonly geometry?: Partial<Geometry>;
};

/** `description` is the family's name and options, from which `fromJSON` makes it again. */
export function createFamily<Component, const Description extends { readonly name: string }>(
  description: Description,
  definition: Definition<Component>,
): Family<Component> & Description {
  const family = { ...description };
  const { schema, distribution } = definition;
  const widthOf = (components: Components, j: number): number => distribution?.(components, j).width ?? 1;
  const emission = { ...definition, family, geometry: { ...geometryOf(schema, widthOf), ...definition.geometry } };
  return deepFreeze(Object.defineProperty(family, EMISSION, { value: emission }));
}

/** A family that has no parameters or kernel until it is bound to the data's columns. */
export function unboundFamily<Component, const Description extends { readonly name: string }>(
  description: Description,
  binding: Binding,
): Family<Component> & Description {
  return createFamily(description, { schema: new Schema({}), columns: {}, binding } as Definition<Component>);
}

/** The rules on each of d columns. */
export function supportsOf(
  { columns: { support, supports }, family }: Emission,
  d: number,
): NonNullable<Columns["supports"]> {
  return supports ?? (support === undefined ? [] : range(d).map((a) => [a, support, family.name]));
}

export function isFamily(value: unknown): value is Family {
  return typeof value === "object" && value !== null && EMISSION in value;
}

export function emissionOf<Component>(family: Family<Component>, label = "family"): Emission<Component> {
  const emission = (family as { [EMISSION]?: Emission<Component> } | null | undefined)?.[EMISSION];
  return emission ?? refuse(label, "the result of a call such as gaussian() or exponential()", family);
}

/** Throws unless the emission takes d variables, and k components of them are within the limits. */
export function checkShape(emission: Emission, k: number, d: number): void {
  const { name } = emission.family;
  if (emission.columns.univariate && d !== 1) {
    throw new MixtureError(
      "invalid-data",
      `${name}() takes one variable, but the data has ${d}. Pass one column, or intervals as { lower, upper }, or use gaussian().`,
    );
  }
  emission.columns.check?.(d);
  if (k > limits.components) throw new MixtureError("too-large", `k is ${k}, and the limit is ${limits.components}.`);
  if (k * emission.schema.size(d) > limits.parameters) {
    throw new MixtureError(
      "too-large",
      `${k} components of ${d} variables have ${k * emission.schema.size(d)} parameters, and the limit is ${limits.parameters}. ` +
        'Use fewer of either, or a "diagonal" covariance.',
    );
  }
}

/** A sampler of one variable, whose draws stay finite and no lower than `least` where they overflow or underflow. */
export function scalarSampler(draw: () => number, least: number): Sampler {
  return (out, at) => {
    out[at] = Math.min(Math.max(draw(), least), Number.MAX_VALUE);
  };
}
