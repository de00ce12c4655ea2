// A family from the user's own density and M-step.
//
// A packed component is the user's numbers and then a centre: d values that the data holds, near the mean of the
// component's rows. The M-step writes it. It orders the components, and the density there tells how narrow one is.

import { refuse } from "../../base/check";
import { counted, isList, MixtureError } from "../../base/errors";
import { copyOf, copyRange, range, toArray, zeros } from "../../base/math/vector";
import { createFamily, scalarSampler } from "../../contract/family";
import { geometryOf } from "../../contract/geometry";
import { type Constraints, leastVariance } from "../../contract/m-step";
import { Bound, boundOf, type Components, offsetOf, setBound } from "../../contract/model";
import { borrowedLogWidth, type Spread } from "../../contract/spread";
import { isDiscrete } from "../../contract/stand-ins";
import type { Support } from "../../contract/support";
import type { Profile } from "../../data/profile";
import { LeastRows, tabulating } from "../intervals/tabulated";
import {
  type ComponentWith,
  type CustomFamily,
  type Domains,
  type FamilyDefinition,
  type Observation,
  type Row,
  readDefinition,
} from "./definition";
import { userDistribution } from "./distribution";
import { userIntervals } from "./intervals";
import { columnsAt, derivedColumnsOf, userKernel } from "./kernel";

/** Halvings of the way from the last component to an inadmissible one. */
const BISECTIONS = 50;

/** The log-density of a normal component as narrow as each column allows, and never less than a probability can reach. */
function highestPeak(constraints: Constraints, d: number): number {
  // A coarse column lowers nothing, since the family need not be a density in it: it may be a predictor.
  return range(d).reduce(
    (total, a) => total + Math.max(0, -0.5 * Math.log(2 * Math.PI * leastVariance(constraints, a))),
    0,
  );
}

/** The spread of a family whose log-density at component j's centre is `peakOf(model, j)`. */
function spreadOf(size: number, d: number, peakOf: (model: Components, j: number) => number): Spread {
  return {
    // With several columns, only some may be modelled: a line through (x, y) has 3 parameters and absorbs 3 rows.
    rowsAbsorbed: () => Math.min(size, Math.ceil(size / d) + 1),
    logWidth: (model, j) => -peakOf(model, j) / d,
    unresolved(model, j, _, profile) {
      const peak = peakOf(model, j);
      // Probabilities are never above 1, and have no spikes.
      if (peak <= 0 && boundOf(model, j, 0) === 0) return 0;
      const cell = range(d).reduce((total, a) => total + (profile.isConstant(a) ? 0 : Math.log(profile.step(a))), 0);
      return Math.max(0, peak + Math.min(cell, d > 1 ? 0 : Infinity)) / d;
    },
  };
}

/** A family of the user's own, for `fit`, `select` and `Mixture`. `dimensions` is 1 by default. */
export function defineFamily<const Of extends Domains, const D extends number = 1>(
  definition: { readonly parameters: Of; readonly dimensions?: D } & NoInfer<
    FamilyDefinition<ComponentWith<Of>, Observation<D>>
  >,
): CustomFamily<ComponentWith<Of>>;
export function defineFamily(definition: unknown): CustomFamily<object> {
  const code = readDefinition(definition);
  const { name, d, schema, initial, support, sample } = code;
  const domains = schema.domains(d);
  const size = domains.length;

  const rowOf = (values: Float64Array, at = 0): Row => (d === 1 ? values[at] : toArray(values, at, d));
  const peakAt = (values: Float64Array, at: number, ifImpossible = 0): number => {
    try {
      const peak = zeros(1);
      code.logDensities(columnsAt(code, copyOf(values, at + size, d)), schema.unpack(values, at, d), peak);
      return peak[0] > -Infinity ? peak[0] : ifImpossible;
    } catch {
      // A centre of several columns need not be a possible row.
      return ifImpossible;
    }
  };
  const peakOf = (model: Components, j: number): number => peakAt(model.values, offsetOf(model, j));
  const admissible = (values: Float64Array, at: number, highest: number): boolean =>
    schema.admits(values, at, d) && peakAt(values, at) <= highest;

  /**
   * Writes where a component's peak is measured. Values that the columns hold are sure to be possible, but if each is
   * taken apart from the others they lie off a narrow ridge, and hide its height. So the mean serves where it can.
   */
  const placeCentre = (values: Float64Array, at: number, mean: readonly number[], profile: Profile): void => {
    values.set(mean, at + size);
    const isPossible =
      d > 1 && mean.every((value) => support?.(value) ?? true) && peakAt(values, at, -Infinity) > -Infinity;
    mean.forEach((value, a) => {
      const nearest = profile.nearest(a, value);
      if (!isPossible || Math.abs(nearest - value) <= 1e-12 * Math.abs(value)) values[at + size + a] = nearest;
    });
  };

  /** Moves a component back towards the anchor's, to the last point that is admissible. */
  const retreat = (values: Float64Array, anchor: Float64Array, at: number, highest: number): void => {
    const wanted = copyOf(values, at, size).map((value, i) => (Number.isFinite(value) ? value : anchor[at + i]));
    // Locations go the whole way if they can, so that a spike comes to rest on its rows and not beside them.
    let locationsMove = true;
    const place = (share: number): boolean => {
      domains.forEach(({ unbounded }, i) => {
        values[at + i] = unbounded && locationsMove ? wanted[i] : anchor[at + i] + share * (wanted[i] - anchor[at + i]);
      });
      return admissible(values, at, highest);
    };
    locationsMove = place(0) || admissible(values, at, highest + 1);
    let reached = 0;
    for (let step = 1; step <= BISECTIONS; step++) if (place(reached + 2 ** -step)) reached += 2 ** -step;
    place(reached);
  };

  let statisticsCount = code.sums ? undefined : d + code.derived.length;
  const countStatistics = (model: Components): number => {
    if (statisticsCount === undefined) {
      // Asked before any row is at hand. Only the length is read.
      const probe = [1, 0.5, 0, 2].find((value) => support?.(value) ?? true) ?? 1;
      const terms = code.sums?.(
        columnsAt(code, zeros(d).fill(probe)),
        zeros(1).fill(1),
        schema.unpack(model.values, 0, d),
      );
      if (!isList(terms)) refuse(`The statistics of ${name}`, "an array of numbers", terms, "invalid-model");
      statisticsCount = terms.length;
    }
    return statisticsCount;
  };

  /** Writes the user's M-step for the component at `values[at]`, which holds the anchor's parameters. */
  const callMaximize = (means: number[], values: Float64Array, at: number, fixed: Uint8Array | undefined): void => {
    const current = copyOf(values, at, size);
    const isKept = (index: number): boolean => fixed?.[at + schema.offset(index, d)] === 1;
    let consulted = false;
    const flags = schema.keys.map((key, index) => {
      const get = (): boolean => {
        consulted = true;
        return isKept(index);
      };
      return [key, { get, enumerable: true }];
    });
    const component = code.maximize(
      means,
      schema.unpack(current, 0, d),
      Object.defineProperties({}, Object.fromEntries(flags)),
    );
    schema.pack(component, "maximize()", d, values, at, true);
    for (let i = 0; i < size; i++) {
      if (!fixed?.[at + i]) continue;
      // The best value of one parameter depends on the others, so overwriting the fixed ones would be a wrong answer.
      if (!consulted && values[at + i] !== current[i]) {
        throw new MixtureError(
          "unsupported",
          `To hold only some parameters of ${name}, its maximize must read its third argument, which flags them.`,
        );
      }
      values[at + i] = current[i];
    }
  };

  const allowed: Support | undefined = support && {
    test: support,
    expected: "the values that its support allows",
    remedy: "Leave the row out.",
  };
  const distribution = (components: Components, j: number): ReturnType<typeof userDistribution> => {
    const [{ values }, at] = [components, offsetOf(components, j)];
    const hints = toArray(values, at, size + d).reverse();
    return userDistribution(code, schema.unpack(values, at, d), hints, isDiscrete(allowed));
  };
  const spread = spreadOf(size, d, peakOf);
  const geometry = geometryOf(schema, (components, j) => Math.exp(-peakOf(components, j) / d));
  return createFamily(
    { name, custom: true },
    {
      schema,
      local: true,
      columns: {
        support: allowed,
        derived: code.derived.length > 0 ? derivedColumnsOf(code) : undefined,
        check(found) {
          if (found === d) return;
          throw new MixtureError(
            "invalid-data",
            `${name} takes rows of ${d}, but the data has ${counted(found, "variable")}. Check the family's dimensions.`,
          );
        },
      },
      starts: {
        cover({ survey: { mean, variance, min, max } }, values, at) {
          for (const index of schema.keys.keys()) {
            const [first, end] = [schema.offset(index, d), schema.offset(index + 1, d)];
            for (let i = first; i < end; i++) values[at + i] = domains[i].start(mean[(i - first) % d]);
          }
          if (initial === undefined) return;
          const data = { mean: rowOf(mean), variance: rowOf(variance), min: rowOf(min), max: rowOf(max) };
          schema.pack(initial(data), "initial()", d, values, at);
        },
        // Scalar code, against the kernels' multiply-adds.
        cost: () => 300 + 40 * d,
      },
      kernel: (components) => userKernel(code, components, () => countStatistics(components)),

      maximize(next, anchor, { counts, summary, at: first }, constraints) {
        const { profile, fixed } = constraints;
        const { k, values } = next;
        const length = countStatistics(anchor);
        const narrowest = highestPeak(constraints, d);
        for (let j = 0; j < k; j++) {
          if (counts[j] === 0) continue;
          const at = offsetOf(next, j);
          const means = toArray(summary, first + j * (length + d), length + d).map((total) => total / counts[j]);
          placeCentre(values, at, means.splice(length), profile);
          if (fixed?.subarray(at, at + size).every(Boolean)) continue;
          try {
            callMaximize(means, values, at, fixed);
          } catch (error) {
            if (anchor.extrapolated) return "failed";
            throw error;
          }
          const borrowed =
            -d * borrowedLogWidth((i) => spread.logWidth(anchor, i, 0), spread.rowsAbsorbed(d), next, j, constraints);
          // What is borrowed moves with the fit, and flattening a component would lower the likelihood.
          const highest = Math.min(narrowest, Math.max(borrowed, 0, constraints.afresh ? 0 : peakOf(anchor, j)));
          if (admissible(values, at, highest)) continue;
          retreat(values, anchor.values, at, highest);
          for (let a = 0; a < d; a++) setBound(next, j, a, Bound.floor);
        }
        return "done";
      },

      location: (components, j, a) => components.values[offsetOf(components, j) + size + a],
      sampler(components, j, random) {
        if (sample === undefined && code.cdf) {
          const { quantile } = distribution(components, j);
          return scalarSampler(() => quantile(random() || Number.EPSILON), -Number.MAX_VALUE);
        }
        if (sample === undefined)
          throw new MixtureError("unsupported", `${name} cannot be sampled. Give defineFamily a sample function.`);
        const component = schema.unpack(components.values, offsetOf(components, j), d);
        return (out, at) => {
          const draw = sample(component, random);
          const row = typeof draw === "number" ? [draw] : draw;
          if (!isList(row) || row.length !== d)
            refuse(`A sample of ${name}`, d === 1 ? "a number" : `an array of ${d}`, draw, "invalid-model");
          out.set(row, at);
        };
      },

      ...(code.cdf && {
        intervals: isDiscrete(allowed) ? userIntervals : tabulating(LeastRows.callbacks, userIntervals),
        distribution,
      }),
      spread,
      geometry: {
        ...geometry,
        restore(components, near, constraints) {
          const highest = highestPeak(constraints, d);
          const { k, values } = components;
          const peakIsLow = (j: number): boolean => {
            const at = offsetOf(components, j);
            copyRange(near.values, at + size, d, values, at + size);
            return boundOf(near, j, 0) !== 0 || peakAt(values, at) <= highest;
          };
          return geometry.restore(components, near, constraints) && range(k).every(peakIsLow);
        },
      },
    },
  );
}
