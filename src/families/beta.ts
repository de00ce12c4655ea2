import { randomBeta } from "d3-random";
import { checkKeys } from "../base/check";
import { digamma, logGammaWeight, trigammaGap } from "../base/math/gamma";
import { findRoot } from "../base/math/root";
import { betaTails } from "../base/math/tails";
import type { Distribution } from "../contract/distribution";
import type { Family } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import { type Constraints, isFixed } from "../contract/m-step";
import { Bound, type Components, setBound } from "../contract/model";
import { Schema } from "../contract/schema";
import { linearKernel } from "./common/linear-kernel";
import { gridExcess } from "./common/resolution";
import { leastShrunkWidth, relativeRounding, restoreAboveFloor } from "./common/width";
import { closedFormKernel } from "./intervals/closed-form";
import { BETA_FORM } from "./intervals/summed";
import { LeastRows, tabulating } from "./intervals/tabulated";

export interface BetaComponent {
  /** The mean is alpha / (alpha + beta). */
  readonly alpha: number;
  readonly beta: number;
}

/** The log-density is a difference of terms of about this size, which still leaves it eight digits. */
const MOST_TERM = 1e7;
const BELOW_ONE = 1 - 2 ** -53;

/** −ln B(a, b), without the cancellation of three log-gammas. */
function logNormalizer(a: number, b: number): number {
  const total = a + b;
  return (
    logGammaWeight(a, a) +
    logGammaWeight(b, b) -
    logGammaWeight(total, total) +
    a * Math.log1p(b / a) +
    b * Math.log1p(a / b)
  );
}

function meanOf({ values }: Components, j: number): number {
  return values[2 * j] / (values[2 * j] + values[2 * j + 1]);
}

function varianceOf(components: Components, j: number): number {
  const mean = meanOf(components, j);
  return (mean * (1 - mean)) / (components.values[2 * j] + components.values[2 * j + 1] + 1);
}

/** The standard deviation, as a share of the greatest that its mean allows. */
function widthOf({ values }: Components, j: number): number {
  return (values[2 * j] + values[2 * j + 1] + 1) ** -0.5;
}

/** The least `widthOf` that component j may have about this mean. */
function leastWidth(mean: number, next: Components, anchor: Components, j: number, constraints: Constraints): number {
  if (!constraints.shrinking) return 0;
  const edge = Math.min(mean, 1 - mean);
  const rounding = relativeRounding(edge, constraints) * Math.sqrt(edge / (1 - edge));
  return leastShrunkWidth(rounding, (i) => widthOf(anchor, i), 2, next, j, constraints);
}

/** The likeliest shapes that sum to `total`, for rows whose mean of ln(x / (1 − x)) is `logOdds`. */
function shapesSummingTo(total: number, logOdds: number): number[] {
  // The smaller one is solved for, so that it keeps its digits.
  const small = findRoot(
    (shape) => digamma(shape) - digamma(total - shape) + Math.abs(logOdds),
    1e-8 * Math.min(total, 1),
    0.75 * total,
  );
  return logOdds < 0 ? [small, total - small] : [total - small, small];
}

/** The shapes whose means of ln x and ln(1 − x) these are, by Newton's method (Minka 2000). `gap` is 1 − e^logX − e^logRest. */
function shapesFor(logX: number, logRest: number, gap: number): [number, number] {
  let shapes = [logX, logRest].map((log) => 0.5 + Math.exp(log) / (2 * gap));
  const trigamma = (x: number): number => trigammaGap(x) + 1 / x;
  for (let round = 0, change = 1; round < 100 && change > 1e-7; round++) {
    const total = shapes[0] + shapes[1];
    const gradient = [logX, logRest].map((log, i) => log + digamma(total) - digamma(shapes[i]));
    const [p, q] = shapes.map(trigamma);
    const shared = (gradient[0] / p + gradient[1] / q) / (1 / trigamma(total) - 1 / p - 1 / q);
    const next = shapes.map((shape, i) => Math.max(shape / 4, shape + (gradient[i] + shared) / [p, q][i]));
    change = Math.abs(next[0] / shapes[0] - 1) + Math.abs(next[1] / shapes[1] - 1);
    shapes = next;
  }
  return shapes as [number, number];
}

function betaDistribution(a: number, b: number): Distribution {
  const constant = logNormalizer(a, b);
  const logDensity = (x: number): number =>
    constant + (a === 1 ? 0 : (a - 1) * Math.log(x)) + (b === 1 ? 0 : (b - 1) * Math.log1p(-x));
  return {
    least: 0,
    most: 1,
    mode: a > 1 && b > 1 ? (a - 1) / (a + b - 2) : Number(a > b),
    width: Math.min(a, b) > 1 ? Math.sqrt(Math.min(a, b) - 1) / (a + b) : 1e-6 / (a + b),
    logDensity,
    tails: (x) =>
      x > 0 && x < 1
        ? betaTails(a, b, x, 1 - x, logDensity(x))
        : { lower: Math.log(x), upper: Math.log(1 - x), hazard: x === 0 ? Math.exp(logDensity(0)) : Infinity },
    slope: (x) => (a - 1) / x - (b - 1) / (1 - x),
  };
}

/** Statistics, per component: Σ r·x, Σ r·ln x and Σ r·ln(1 − x). */
const kernel = /* @__PURE__ */ linearKernel((values, from, table, at) => {
  table.set([0, values[from] - 1, values[from + 1] - 1], at);
  return logNormalizer(values[from], values[from + 1]);
});

/** Beta components, for one column of proportions between 0 and 1. */
export function beta(options?: Record<string, never>): Family<BetaComponent> & { readonly name: "beta" } {
  checkKeys(options, [], "beta()");
  return createFamily(
    { name: "beta" },
    {
      schema: new Schema<BetaComponent>({ alpha: "positive", beta: "positive" }),
      columns: {
        univariate: true,
        support: {
          least: Number.MIN_VALUE,
          most: BELOW_ONE,
          expected: "values above 0 and below 1",
          remedy: "Divide percentages by 100, and move an exact 0 or 1 inside by half the data's resolution.",
        },
        derived: {
          count: () => 2,
          fill(tile, at, stride, rows) {
            for (let i = at; i < at + rows; i++) {
              tile[i + stride] = Math.log(tile[i]);
              tile[i + 2 * stride] = Math.log1p(-tile[i]);
            }
          },
        },
      },
      starts: { cover: (_, values, at) => values.set([1, 1], at), scale: (x) => Math.log(x / (1 - x)), cost: () => 6 },
      kernel: () => kernel,
      maximize(next, anchor, { counts, summary, at }, constraints) {
        const { k, values } = next;
        for (let j = 0; j < k; j++, at += 3) {
          const free = [0, 1].filter((i) => !isFixed(constraints, 2 * j + i));
          if (counts[j] === 0 || free.length === 0) continue;
          const [mean, ...logs] = [0, 1, 2].map((i) => summary[at + i] / counts[j]);
          if (free.length === 1) {
            const [i] = free;
            const other = values[2 * j + 1 - i];
            values[2 * j + i] = findRoot((shape) => digamma(shape) - digamma(shape + other) - logs[i], 1e-8, 1e15);
            continue;
          }
          // The gap is about 1 / 2(alpha + beta), and is 0 where the rows have one value.
          const gap = -Math.expm1(Math.max(...logs)) - Math.exp(Math.min(...logs));
          const spread = mean * (1 - mean);
          const most = Math.max(100, Math.min(MOST_TERM / spread, 1e13, spread / constraints.profile.floor(0)));
          if (2 * gap * most > 1) values.set(shapesFor(logs[0], logs[1], gap), 2 * j);
          else {
            values.set([mean * most, (1 - mean) * most], 2 * j);
            setBound(next, j, 0, Bound.floor);
          }
          const least = leastWidth(mean, next, anchor, j, constraints);
          if (widthOf(next, j) < least) {
            values.set(shapesSummingTo(least ** -2 - 1, logs[0] - logs[1]), 2 * j);
            setBound(next, j, 0, Bound.floor);
          }
        }
        return "done";
      },
      location: meanOf,
      sampler({ values }, j, random) {
        const draw = randomBeta.source(random)(values[2 * j], values[2 * j + 1]);
        return scalarSampler(() => Math.min(draw(), BELOW_ONE), Number.MIN_VALUE);
      },
      intervals: tabulating(LeastRows.quadrature, closedFormKernel(BETA_FORM)),
      distribution: ({ values }, j) => betaDistribution(values[2 * j], values[2 * j + 1]),
      spread: {
        rowsAbsorbed: () => 2,
        logWidth: (model, j) => 0.5 * Math.log(varianceOf(model, j)),
        unresolved: (model, j, _a, profile) => gridExcess(varianceOf(model, j), profile.step(0)),
      },
      geometry: {
        restore: restoreAboveFloor(
          (model, j, near, constraints) =>
            Math.min(model.values[2 * j], model.values[2 * j + 1]) > 0 &&
            widthOf(model, j) >= leastWidth(meanOf(model, j), near, near, j, constraints),
        ),
      },
      rounding: { suitsFloat32: ({ values }) => values.every((shape) => shape < 300) },
    },
  );
}
