import { checkKeys } from "../base/check";
import { range, zeros } from "../base/math/vector";
import type { Distribution } from "../contract/distribution";
import type { Family } from "../contract/emission";
import { createFamily } from "../contract/family";
import { isFixed } from "../contract/m-step";
import { leadingValue, offsetOf } from "../contract/model";
import { Schema } from "../contract/schema";
import { VECTOR } from "../contract/shapes";
import { BINARY_SUPPORT, binaryKernel, logOrZero } from "./common/discrete-kernel";
import { EDGE, nextRate, rateSensitivity, shortOfEdge } from "./common/edge";
import { type LevelKernel, levelKernel } from "./common/level-kernel";
import { linearKernel } from "./common/linear-kernel";
import { identifiableByPatterns, PROBABILITY_STARTS, type ProbabilitiesComponent } from "./common/probabilities";
import { smoothedProbabilities, smoothing } from "./common/smoothing";
import { closedFormKernel } from "./intervals/closed-form";
import { BERNOULLI_FORM } from "./intervals/summed";

/** `probabilities` holds each column's probability of a 1. */
export type BernoulliComponent = ProbabilitiesComponent;

function bernoulliDistribution(p: number): Distribution {
  const [zero, one] = [Math.log1p(-p), Math.log(p)];
  return {
    least: p === 1 ? 1 : 0,
    most: p === 0 ? 0 : 1,
    mode: Math.round(p),
    width: 1,
    logDensity: (x) => (x === 0 ? zero : one),
    tails: (x) => (x === 0 ? { lower: zero, upper: one, hazard: 1 - p } : { lower: 0, upper: -Infinity, hazard: 1 }),
  };
}

/** For each of `count` columns, its ones and then the rest of its total. */
function pairs(count: number, ones: (i: number) => number, total: (i: number) => number): Float64Array {
  const cells = zeros(2 * count);
  for (let i = 0; i < count; i++) {
    cells[2 * i] = ones(i);
    cells[2 * i + 1] = total(i) - ones(i);
  }
  return cells;
}

/** Components of independent yes-or-no columns, each 0 or 1: latent class analysis. */
export function bernoulli(
  options?: Record<string, never>,
): Family<BernoulliComponent> & { readonly name: "bernoulli" } {
  checkKeys(options, [], "bernoulli()");
  const linear = linearKernel((values, from, table, at, { d }) => {
    let constant = 0;
    for (let a = 0; a < d; a++) {
      const p = values[from + a];
      const no = p < 1 ? Math.log1p(-p) : 0;
      table[at + a] = logOrZero(p) - no;
      constant += no;
    }
    return constant;
  });
  return createFamily(
    { name: "bernoulli" },
    {
      schema: new Schema<BernoulliComponent>({ probabilities: { domain: "probability", shape: VECTOR } }),
      columns: { support: BINARY_SUPPORT },
      starts: {
        ...PROBABILITY_STARTS,
        cover({ survey }, values, at) {
          values.set(
            survey.mean.map((mean) => Math.min(Math.max(mean, EDGE), 1 - EDGE)),
            at,
          );
        },
      },
      identifiable(k, profile) {
        const constant = profile.survey.mean.filter((_, a) => profile.isConstant(a)).length;
        const items = profile.survey.mean.length - constant;
        return k * constant + identifiableByPatterns(k, new Array(items).fill(2));
      },
      location: leadingValue,
      sampler(model, j, random) {
        const from = offsetOf(model, j);
        return (out, at) => {
          for (let a = 0; a < model.d; a++) out[at + a] = random() < model.values[from + a] ? 1 : 0;
        };
      },
      intervals: () => closedFormKernel(BERNOULLI_FORM),
      distribution: ({ values }, j) => bernoulliDistribution(values[j]),
      kernel: binaryKernel(linear),
      shrinkage: smoothing(({ values }) =>
        pairs(
          values.length,
          (i) => values[i],
          () => 1,
        ),
      ),
      // Look-ups can pass over a missing answer, which the linear form cannot.
      marginalizing: ({ columns }) => ({
        columns,
        kernel: ({ d }) =>
          levelKernel(new Array(d).fill(2), ({ values }, j, a, yes) =>
            yes ? values[j * d + a] : 1 - values[j * d + a],
          ),
      }),
      maximize(next, _, { counts, summary, at, kernel }, constraints) {
        const { k, d, values } = next;
        const { indexOf } = kernel as Partial<LevelKernel>;
        const onesAt = (i: number): number => summary[at + (indexOf?.(Math.floor(i / d), i % d, 1) ?? i)];
        const countAt = (i: number, j = Math.floor(i / d)): number =>
          indexOf ? onesAt(i) + summary[at + indexOf(j, i % d, 0)] : counts[j];
        if (constraints.shrinking) {
          const cells = pairs(k * d, onesAt, countAt);
          const smoothed = smoothedProbabilities(next, cells, range(d).fill(2), constraints);
          for (let i = 0; i < k * d; i++) if (!isFixed(constraints, i)) values[i] = Math.min(smoothed[2 * i], 1 - EDGE);
          return "done";
        }
        for (let j = 0; j < k; j++) {
          if (counts[j] === 0 || isFixed(constraints, j * d)) continue;
          for (let i = j * d; i < (j + 1) * d; i++) {
            const [p, ones, count] = [values[i], onesAt(i), countAt(i)];
            if (count === 0) continue;
            // The two sums round differently, so their difference is not 0 where it should be.
            const noughts = count - ones > 1e-13 * count ? count - ones : 0;
            values[i] =
              ones < noughts
                ? nextRate(p, ones, count, k, constraints)
                : 1 - nextRate(1 - p, noughts, count, k, constraints);
          }
        }
        return "done";
      },
      geometry: {
        restore({ values }, near) {
          for (let i = 0; i < values.length; i++) {
            const [p, plain] = [values[i], near.values[i]];
            if (p !== plain) values[i] = p < plain ? shortOfEdge(p, plain) : 1 - shortOfEdge(1 - p, 1 - plain);
          }
          return true;
        },
        sensitivity({ d, values }, j, out, at) {
          for (let a = 0, i = j * d; a < d; a++, i++) out[at + a] = rateSensitivity(values[i] * (1 - values[i]));
        },
      },
      rounding: {
        suitsFloat32: ({ values }) => values.every((p) => p < 1 - 1e-5),
      },
    },
  );
}
