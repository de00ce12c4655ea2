import { randomGamma, randomPoisson } from "d3-random";
import { checkKeys } from "../base/check";
import { digammaGap, logGamma, logGammaRatio, stirlingError, trigammaGap } from "../base/math/gamma";
import { betaTails } from "../base/math/tails";
import type { Distribution } from "../contract/distribution";
import type { Family } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import type { Kernel } from "../contract/kernel";
import { isFixed } from "../contract/m-step";
import { leadingValue } from "../contract/model";
import { Schema } from "../contract/schema";
import { COLUMN, type Tile } from "../wasm/layout";
import { NEGATIVE_BINOMIAL_KERNELS, QUADRATURE_INTERVAL_KERNELS } from "../wasm/side-modules";
import { COUNT_SUPPORT, LOG_FACTORIAL_COLUMN } from "./common/discrete-kernel";
import { EDGE, nextRate, shortOfEdge } from "./common/edge";
import { type ClosedForm, closedFormKernel } from "./intervals/closed-form";

export interface NegativeBinomialComponent {
  readonly mean: number;
  /** The variance is mean + mean² / size, so a large size gives a Poisson. */
  readonly size: number;
}

/** Counts no more spread than a Poisson's would send the size to infinity. */
const MOST_SIZE = 1e8;
const LEAST_SIZE = 1e-8;
/** Equal to SHIFT in assembly/families/negative-binomial.ts. */
const SHIFT = 10;

function run({ instance, x, span, k, scratch }: Tile, table: number, joint: number): void {
  const { f64, kernels } = instance;
  const { addLogGammas } = instance.side(NEGATIVE_BINOMIAL_KERNELS);
  kernels.linearLogJoint(x, span, 2, k, table, joint);
  for (let j = 0; j < k; j++)
    addLogGammas(x, span, f64[table / 8 + 3 * k + j], joint + j * COLUMN, scratch + 2 * j * COLUMN);
}

/** The constant and the slope in x that, with `addLogGammas` and −ln x!, make the log-probability. */
function lineOf(mean: number, size: number): [number, number] {
  const sizeTerms = logGammaRatio(size, SHIFT) + SHIFT * Math.log(size) - stirlingError(size + SHIFT);
  return [sizeTerms - size * Math.log1p(mean / size), Math.log((mean * (size + SHIFT)) / (size + mean))];
}

function modeOf(mean: number, size: number): number {
  return Math.floor(Math.max(0, mean - mean / size));
}

/** Table: a line in x and −ln x! for each component, then the sizes. Statistics: Σ r·x, and those of `addLogGammas`' two columns. */
const kernel: Kernel = {
  tableLength: (k) => 4 * k,
  statisticsLength: (k) => 3 * k,
  scratchColumns: (k) => 3 * k,
  encode({ k, values }, offsets, table, at) {
    for (let j = 0; j < k; j++) {
      const [mean, size] = [values[2 * j], values[2 * j + 1]];
      const [constant, slope] = lineOf(mean, size);
      table.set([offsets[j] + constant, slope, 1], at + 3 * j);
      table[at + 3 * k + j] = size;
    }
  },
  logDensities: (tile) => run(tile, tile.table, tile.joint),
  accumulate(tile) {
    const { instance, x, span, k, joint, scratch, statistics } = tile;
    if (tile.anchorTable !== tile.table) run(tile, tile.anchorTable, scratch + 2 * k * COLUMN);
    for (let j = 0; j < k; j++) {
      instance.kernels.weightedSums(x, span, 1, 1, joint + j * COLUMN, statistics + 24 * j);
      instance.kernels.weightedSums(scratch + 2 * j * COLUMN, span, 2, 1, joint + j * COLUMN, statistics + 24 * j + 8);
    }
  },
};

const INTERVAL_FORM: ClosedForm = {
  statistics: 3,
  means: 3,
  entry: (instance) => instance.side(QUADRATURE_INTERVAL_KERNELS).negativeBinomialIntervals,
  parameters(values, at) {
    const [mean, size] = [values[at], values[at + 1]];
    const growth = mean / (size + mean);
    return [0, Infinity, modeOf(mean, size), growth, growth * size, ...lineOf(mean, size), size];
  },
  expected: (_, [first, second, x]) => [x, first, second],
};

/** A Newton step in ln size, of at most 1. `first` and `second` are the rows' means of `addLogGammas`' columns. */
function sizeStep(mean: number, size: number, observedMean: number, first: number, second: number): number {
  const excess = (mean - observedMean) / (size + mean);
  const gradient = first + Math.log1p(SHIFT / size) + digammaGap(size) - Math.log1p(mean / size) + excess;
  const curvature =
    second - SHIFT / (size * (size + SHIFT)) - trigammaGap(size) + (mean / size - excess) / (size + mean);
  const concavity = -(size * curvature + gradient);
  return concavity > Math.abs(gradient) ? gradient / concavity : Math.sign(gradient);
}

function negativeBinomialDistribution(mean: number, size: number): Distribution {
  const logDensity = (x: number): number =>
    logGammaRatio(size, x) - logGamma(x + 1) + x * Math.log(mean) - (size + x) * Math.log1p(mean / size);
  return {
    least: 0,
    most: Infinity,
    mode: modeOf(mean, size),
    width: Math.max(1, size > 1 ? Math.sqrt(mean + (mean * mean) / size) : 0),
    logDensity,
    tails(x) {
      // P(X ≤ x) is the beta distribution function, with shapes size and x + 1, at size / (size + mean).
      const total = size + mean;
      const { lower, upper } = betaTails(
        size,
        x + 1,
        size / total,
        mean / total,
        logDensity(x) + Math.log(((x + size) * total) / size),
      );
      return { lower, upper, hazard: 1 / (1 + Math.exp(upper - logDensity(x))) };
    },
  };
}

const withinSizes = (size: number): number => Math.min(Math.max(size, LEAST_SIZE), MOST_SIZE);

/** Negative binomial components, for one column of counts that are more spread than a Poisson's. */
export function negativeBinomial(
  options?: Record<string, never>,
): Family<NegativeBinomialComponent> & { readonly name: "negativeBinomial" } {
  checkKeys(options, [], "negativeBinomial()");
  return createFamily(
    { name: "negativeBinomial" },
    {
      schema: new Schema<NegativeBinomialComponent>({ mean: "positive", size: "positive" }),
      columns: { univariate: true, support: COUNT_SUPPORT, derived: LOG_FACTORIAL_COLUMN },
      starts: {
        cover: ({ survey }, values, at) => values.set([Math.max(survey.mean[0], EDGE), 1], at),
        scale: (x) => Math.log1p(x),
        cost: () => 200,
      },
      kernel: () => kernel,
      maximize({ k, values }, _, { counts, summary, at, given }, constraints) {
        let settled = true;
        for (let j = 0; j < k; j++, at += 3) {
          if (counts[j] === 0) continue;
          if (!isFixed(constraints, 2 * j))
            values[2 * j] = nextRate(values[2 * j], summary[at], counts[j], k, constraints);
          if (isFixed(constraints, 2 * j + 1) || summary[at] === 0) continue;
          const [mean, size] = [values[2 * j], values[2 * j + 1]];
          const step = sizeStep(
            mean,
            size,
            summary[at] / counts[j],
            summary[at + 1] / counts[j],
            summary[at + 2] / counts[j],
          );
          values[2 * j + 1] = withinSizes(size * Math.exp(step));
          // Hard labels have no earlier estimate to step from. They also cut the tails off, so they are not followed to a Poisson.
          if (given && (step < -0.5 || (step > 0.5 && size < 10 * mean))) settled = false;
        }
        return settled ? "done" : "repeat";
      },
      location: leadingValue,
      sampler({ values }, j, random) {
        const rate = randomGamma.source(random)(values[2 * j + 1], values[2 * j] / values[2 * j + 1]);
        const poisson = randomPoisson.source(random);
        return scalarSampler(() => poisson(rate())(), 0);
      },
      intervals: () => closedFormKernel(INTERVAL_FORM),
      distribution: ({ values }, j) => negativeBinomialDistribution(values[2 * j], values[2 * j + 1]),
      geometry: {
        restore({ values }, near) {
          for (let i = 0; i < values.length; i += 2) {
            const size = near.values[i + 1];
            values[i] = shortOfEdge(values[i], near.values[i]);
            if (values[i + 1] !== size)
              values[i + 1] = withinSizes(Math.min(Math.max(values[i + 1], size / 4), 4 * size));
          }
          return true;
        },
        sensitivity({ values }, j, out, at) {
          const [mean, size] = [values[2 * j], values[2 * j + 1]];
          out[at] = 1 / Math.sqrt(Math.max(mean + (mean * mean) / size, 1e-4));
          out[at + 1] = (Math.SQRT1_2 * mean) / (size * (size + mean));
        },
      },
      rounding: { suitsFloat32: () => false },
    },
  );
}
