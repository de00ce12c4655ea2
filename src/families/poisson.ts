import { randomPoisson } from "d3-random";
import { checkKeys } from "../base/check";
import { ratioDeviance } from "../base/math/gamma";
import { gammaTails } from "../base/math/tails";
import type { Distribution } from "../contract/distribution";
import type { Family } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import { isFixed } from "../contract/m-step";
import { leadingValue } from "../contract/model";
import { Schema } from "../contract/schema";
import { COUNT_SUPPORT, countKernel, logPeak } from "./common/discrete-kernel";
import { EDGE, nextRate, RATE_GEOMETRY } from "./common/edge";
import { closedFormKernel } from "./intervals/closed-form";
import { POISSON_FORM } from "./intervals/summed";

export interface PoissonComponent {
  /** The mean count. It may be 0, for a component of zeros alone. */
  readonly rate: number;
}

function poissonDistribution(rate: number): Distribution {
  const logDensity = (x: number): number => (x === 0 ? -rate : logPeak(x) - x * ratioDeviance(rate, x));
  return {
    least: 0,
    most: rate === 0 ? 0 : Infinity,
    mode: Math.floor(rate),
    width: Math.max(1, Math.sqrt(rate)),
    logDensity,
    tails(x) {
      if (rate === 0) return { lower: 0, upper: -Infinity, hazard: 1 };
      // At most x events have come by time `rate` exactly if event x + 1 comes later.
      const { lower, upper } = gammaTails(x + 1, rate);
      return { lower: upper, upper: lower, hazard: 1 / (1 + Math.exp(lower - logDensity(x))) };
    },
  };
}

/** Poisson components, for one column of counts. */
export function poisson(options?: Record<string, never>): Family<PoissonComponent> & { readonly name: "poisson" } {
  checkKeys(options, [], "poisson()");
  const { kernel, derived } = countKernel(false, 1000);
  return createFamily(
    { name: "poisson" },
    {
      schema: new Schema<PoissonComponent>({ rate: "nonNegative" }),
      columns: { univariate: true, support: COUNT_SUPPORT, derived },
      starts: {
        cover: ({ survey }, values, at) => values.set([Math.max(survey.mean[0], EDGE)], at),
        scale: (x) => Math.sqrt(x),
        cost: () => 3,
      },
      kernel,
      maximize({ k, values }, _, { counts, summary, at }, constraints) {
        for (let j = 0; j < k; j++) {
          if (counts[j] === 0 || isFixed(constraints, j)) continue;
          values[j] = nextRate(values[j], summary[at + j], counts[j], k, constraints);
        }
        return "done";
      },
      location: leadingValue,
      sampler: ({ values }, j, random) => scalarSampler(randomPoisson.source(random)(values[j]), 0),
      intervals: () => closedFormKernel(POISSON_FORM),
      distribution: ({ values }, j) => poissonDistribution(values[j]),
      geometry: RATE_GEOMETRY,
      rounding: { suitsFloat32: (_, { survey }) => survey.max[0] < 300 },
    },
  );
}
