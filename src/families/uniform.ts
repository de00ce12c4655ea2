import { checkKeys, copyParameters, refuse } from "../base/check";
import { counted, isList, MixtureError } from "../base/errors";
import { toArray } from "../base/math/vector";
import type { Family } from "../contract/emission";
import { createFamily } from "../contract/family";
import { Schema } from "../contract/schema";
import type { Shape } from "../contract/shapes";
import { sparsestRows } from "./combine/sparse";
import { boxEmission } from "./common/box";

/** A number for one variable, and otherwise one for each. */
type Corner = number | readonly number[];

export interface UniformComponent {
  readonly min: Corner;
  readonly max: Corner;
}

export interface UniformFamily extends Family<UniformComponent>, Partial<UniformComponent> {
  readonly name: "uniform";
}

/** The shares of the rows that successive starts give to the background. */
const START_SHARES = [0.3, 0.7, 0.05, 0.5, 0.85, 0.15];

const CORNER: Shape = {
  size: (d) => d,
  dimensions: (value) => (isList(value) ? value.length : 1),
  pack: (value, label, d, values, at) =>
    copyParameters(d === 1 && !isList(value) ? [value] : value, label, d, values, at),
  unpack: (values, at, d) => (d === 1 ? values[at] : toArray(values, at, d)),
};

function checkCorner(given: unknown, label: string): Corner | undefined {
  if (given === undefined || Number.isFinite(given)) return given as number | undefined;
  if (isList(given) && given.length > 0 && Array.from(given).every(Number.isFinite))
    return Array.from(given) as number[];
  return refuse(`The ${label} of uniform()`, "a finite number, or one for each variable", given);
}

function sideOf(corner: Corner | undefined, a: number): number | undefined {
  return typeof corner === "number" ? corner : corner?.[a];
}

function checkSides(values: Float64Array, at: number, d: number, label: string): void {
  for (let i = at; i < at + d; i++) {
    const length = values[i] - values[i - d];
    if (!(length > 0 && length < Infinity)) refuse(label, "above min in every variable", values[i], "invalid-model");
  }
}

/** A box that stopped at the last edge could hold none of the rows beyond it, and a main component would be spent on them. */
function openEnd(bound: string): MixtureError {
  const message = `Some rows are open-ended or censored, so the data has no ${bound} for uniform() to take. Give it one: uniform({ ${bound} }).`;
  return new MixtureError("invalid-option", message);
}

/**
 * A flat background, for `combine`. A bound that is left out is the data's own, and a number serves every variable.
 * The box is not estimated, so it adds no parameters.
 */
export function uniform(options?: Partial<UniformComponent>): UniformFamily {
  const given = checkKeys(options, ["min", "max"], "uniform()");
  const [min, max] = [checkCorner(given.min, "min"), checkCorner(given.max, "max")];
  const lengths = [min, max].flatMap((corner) => (typeof corner === "object" ? corner.length : []));
  for (let a = 0; a < Math.max(1, ...lengths); a++) {
    if ((sideOf(min, a) ?? -Infinity) >= (sideOf(max, a) ?? Infinity))
      refuse("The max of uniform()", `above its min, ${sideOf(min, a)}`, sideOf(max, a));
  }
  const corner = { domain: "real", shape: CORNER, free: () => 0 } as const;
  return createFamily(
    { name: "uniform", ...(min !== undefined && { min }), ...(max !== undefined && { max }) },
    {
      ...boxEmission(true),
      schema: new Schema<UniformComponent>({ min: corner, max: { ...corner, check: checkSides } }),
      columns: {
        check(d) {
          const wrong = lengths.find((length) => length !== d);
          if (wrong === undefined) return;
          const message = `uniform() has bounds for ${counted(wrong, "variable")}, but the data has ${d}. Give one for each.`;
          throw new MixtureError("invalid-option", message);
        },
      },
      starts: {
        cover({ survey }, values, at) {
          const d = survey.min.length;
          for (let a = 0; a < d; a++) {
            const [least, most] = [sideOf(min, a) ?? survey.min[a], sideOf(max, a) ?? survey.max[a]];
            [values[at + a], values[at + d + a]] = [least, most];
            if (least < most) continue;
            const message = `In column ${a}, uniform() would run from ${least} to ${most}, which has no width. Give it a min and a max.`;
            throw new MixtureError("invalid-data", message);
          }
        },
        cost: (d) => d,
        claim(sample, index) {
          const { lower, upper, censored } = sample.side ?? {};
          if (min === undefined && lower?.includes(-Infinity)) throw openEnd("min");
          if (max === undefined && (upper?.includes(Infinity) || censored?.includes(1))) throw openEnd("max");
          const d = sample.values.length / sample.weights.length;
          const within = (i: number): boolean =>
            toArray(sample.values, i * d, d).every((x, a) => x >= (sideOf(min, a) ?? x) && x <= (sideOf(max, a) ?? x));
          return sparsestRows(sample, within, START_SHARES[index % START_SHARES.length]);
        },
      },
    },
  );
}
