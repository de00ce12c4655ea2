import { randomGamma } from "d3-random";
import { checkKeys, positiveParameter } from "../base/check";
import { digamma, digammaGap, logGamma, logGammaWeight, ratioDeviance, trigammaGap } from "../base/math/gamma";
import { findRoot } from "../base/math/root";
import { gammaTails } from "../base/math/tails";
import type { Distribution } from "../contract/distribution";
import type { Emission, Family } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import type { Kernel } from "../contract/kernel";
import { isFixed } from "../contract/m-step";
import { Bound, type Components, setBound } from "../contract/model";
import { Schema } from "../contract/schema";
import { COLUMN, type Tile } from "../wasm/layout";
import { DEVIANCE_KERNELS } from "../wasm/side-modules";
import { startingAtZero, stretched } from "./common/distributions";
import { linearKernel } from "./common/linear-kernel";
import { constrainedWidth, type Measure, POSITIVE_COLUMNS, positiveCore } from "./common/positive";
import { closedFormKernel } from "./intervals/closed-form";
import { gammaForm } from "./intervals/lifetimes";
import { LeastRows, tabulating } from "./intervals/tabulated";

export interface GammaComponent {
  readonly shape: number;
  /** The mean is shape / rate. */
  readonly rate: number;
}

/** How large the linear form's terms grow, where their sum is about 1. */
function largestTerm({ k, values }: Components): number {
  let largest = 0;
  for (let at = 0; at < 2 * k; at += 2) {
    const shape = values[at];
    largest = Math.max(largest, shape * (1 + Math.abs(Math.log(shape / values[at + 1])) + Math.log1p(shape)));
  }
  return largest;
}

function isNarrow(model: Components): boolean {
  return largestTerm(model) > 2000;
}

/** Statistics, per component: Σ r·x and Σ r·ln x. */
const wideKernel = /* @__PURE__ */ linearKernel((values, from, table, at) => {
  const [shape, rate] = [values[from], values[from + 1]];
  table[at] = -rate;
  table[at + 1] = shape - 1;
  return shape * Math.log(rate) - logGamma(shape);
});

function narrowLogJoint({ instance, x, span, k, scratch }: Tile, table: number, joint: number, step: number): void {
  const { real, width } = instance;
  const kernels = instance.side(DEVIANCE_KERNELS);
  for (let j = 0, at = table / width; j < k; j++, at += 3) {
    kernels.gammaLogJoint(x, span, real[at], real[at + 1], real[at + 2], joint + j * step, scratch + j * COLUMN);
  }
}

/** Statistics, per component: Σ r·x and Σ r·(u − 1 − ln u), where u is x over the component's mean. */
const narrowKernel: Kernel = {
  tableLength: (k) => 3 * k,
  statisticsLength: (k) => 2 * k,
  scratchColumns: (k) => k + 1,
  encode({ k, values }, offsets, table, at) {
    for (let j = 0; j < k; j++) {
      const shape = values[2 * j];
      table[at++] = offsets[j] + logGammaWeight(shape, shape);
      table[at++] = shape / values[2 * j + 1];
      table[at++] = shape;
    }
  },
  logDensities: (tile) => narrowLogJoint(tile, tile.table, tile.joint, COLUMN),
  accumulate(tile) {
    const { instance, x, span, k, joint, scratch, statistics } = tile;
    if (tile.anchorTable !== tile.table) narrowLogJoint(tile, tile.anchorTable, scratch + k * COLUMN, 0);
    for (let j = 0; j < k; j++) {
      instance.kernels.weightedSums(x, span, 1, 1, joint + j * COLUMN, statistics + 16 * j);
      instance.kernels.weightedSums(scratch + j * COLUMN, span, 1, 1, joint + j * COLUMN, statistics + 16 * j + 8);
    }
  },
};

/** Solves ln shape − ψ(shape) = gap, by Newton's method in 1 / shape, in which that is nearly linear. */
function shapeFor(gap: number): number {
  let shape = (3 - gap + Math.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap);
  for (let round = 0; round < 4; round++) shape /= 1 - (digammaGap(shape) - gap) / (shape * trigammaGap(shape));
  return shape;
}

const widthOf: Measure = (values, at) => 1 / Math.sqrt(values[at]);

const maximize: Emission["maximize"] = (next, anchor, { counts, summary, at, kernel }, constraints) => {
  const { k, values } = next;
  const narrow = kernel === narrowKernel;
  let accurate = true;
  for (let j = 0, own = 0; j < k; j++, own += 2) {
    if (counts[j] === 0) continue;
    const mean = summary[at + 2 * j] / counts[j];
    const second = summary[at + 2 * j + 1] / counts[j];
    // ln(mean x) − mean(ln x), about half the squared width, is a difference of terms of the size of `second`.
    const gap = narrow ? second - ratioDeviance(mean, values[own] / values[own + 1]) : Math.log(mean) - second;
    const width = Math.sqrt(2 * gap);
    const floored = constrainedWidth(width, mean, next, anchor, widthOf, j, constraints);
    const rateIsFixed = isFixed(constraints, own + 1);
    if (!isFixed(constraints, own)) {
      if (rateIsFixed) {
        const target = Math.log(values[own + 1] * mean) - gap;
        values[own] = findRoot((shape) => digamma(shape) - target, 1e-4, Math.exp(target) + 1);
      } else {
        values[own] = shapeFor(floored === width ? gap : floored ** 2 / 2);
        if (floored !== width) setBound(next, j, 0, Bound.floor);
        accurate &&= floored ** 2 > 1e-5 * (narrow ? second : 1 + Math.abs(second));
      }
    }
    if (!rateIsFixed) values[own + 1] = values[own] / mean;
  }
  return accurate ? "done" : "repeat";
};

function gammaDistribution(shape: number, rate: number): Distribution {
  const scaled = (x: number): number => Math.min(Math.max(x * rate, Number.MIN_VALUE), Number.MAX_VALUE);
  return startingAtZero(shape, rate, {
    mode: Math.max(0, shape - 1) / rate,
    width: (shape > 1 ? Math.min(shape - 1, Math.sqrt(shape)) : 1e-6) / rate,
    logDensity: (x) => logGammaWeight(shape, scaled(x)) - Math.log(x),
    tails: (x) => stretched(gammaTails(shape, scaled(x)), 1 / rate),
    slope: (x) => (shape - 1) / x - rate,
  });
}

/** Gamma components, with density in proportion to x^(shape − 1)·e^(−rate·x), for values above 0. */
export function gamma(options?: Record<string, never>): Family<GammaComponent> & { readonly name: "gamma" } {
  checkKeys(options, [], "gamma()");
  const { spread, restore } = positiveCore((values, at) => Math.log(values[at] / values[at + 1]), widthOf);
  const [wide, narrow] = [false, true].map((own) => closedFormKernel(gammaForm(own)));
  return createFamily(
    { name: "gamma" },
    {
      schema: new Schema<GammaComponent>({
        shape: "positive",
        rate: {
          domain: "positive",
          check: (values, at, _, label) =>
            positiveParameter(values[at - 1] / values[at], `The mean, shape / ${label},`),
        },
      }),
      columns: POSITIVE_COLUMNS,
      starts: {
        cover: ({ survey }, values, at) => values.set([1, 1 / survey.mean[0]], at),
        scale: (x) => Math.log(x),
        cost: () => 4,
      },
      kernel: (components) => (isNarrow(components) ? narrowKernel : wideKernel),
      intervals: tabulating(LeastRows.quadrature, (_, components) => (isNarrow(components) ? narrow : wide)),
      maximize,
      location: ({ values }, j) => values[2 * j] / values[2 * j + 1],
      sampler: ({ values }, j, random) =>
        scalarSampler(randomGamma.source(random)(values[2 * j], 1 / values[2 * j + 1]), Number.MIN_VALUE),
      distribution: ({ values }, j) => gammaDistribution(values[2 * j], values[2 * j + 1]),
      spread,
      geometry: { restore },
      rounding: { suitsFloat32: (components) => largestTerm(components) < 1000 },
    },
  );
}
