import { randomExponential } from "d3-random";
import { checkKeys } from "../base/check";
import type { Emission, Family, Geometry } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import type { Kernel } from "../contract/kernel";
import { type Constraints, isFixed } from "../contract/m-step";
import { Bound, boundOf, type Components, setBound } from "../contract/model";
import { Schema } from "../contract/schema";
import type { Spread } from "../contract/spread";
import type { Profile } from "../data/profile";
import { weibullDistribution } from "./common/distributions";
import { eventsToExpect } from "./common/edge";
import { linearKernel } from "./common/linear-kernel";
import { closedFormKernel } from "./intervals/closed-form";
import { EXPONENTIAL_FORM } from "./intervals/lifetimes";
import { LeastRows, tabulating } from "./intervals/tabulated";

export interface ExponentialComponent {
  readonly rate: number;
}

/** A group that never fails has no finite mean. Its mean is held at this multiple of the longest duration. */
const LONGEST_MEAN = 1e9;

// Columns: x, then the flag if rows are censored. A censored row has e^(−λx) in place of λ·e^(−λx).
function exponentialKernel(): Kernel {
  return {
    ...linearKernel((values, from, table, at, { columns }) => {
      const logRate = Math.log(values[from]);
      table[at] = -values[from];
      if (columns > 1) table[at + 1] = -logRate;
      return logRate;
    }),
    // Per component: the time at risk, then the censored weight. The second is there with or without flags, so that
    // the summaries of any two sets of rows add.
    statisticsLength: (k) => 2 * k,
    finish({ instance: { f64 }, k, columns, statistics }) {
      for (let j = k - 1, at = statistics / 8; columns === 1 && j >= 0; j--) {
        f64[at + 2 * j] = f64[at + j];
        f64[at + 2 * j + 1] = 0;
      }
    },
  };
}

/** Only exact zeros let a rate run away: without them no mean can fall below the shortest duration. */
function shortestMean(profile: Profile, shrunk = false): number {
  if (profile.survey.min[0] > 0) return 0;
  // With a mean of one step, the density at 0 gives that value's cell a probability of 1.
  return Math.sqrt(shrunk ? 12 * profile.rounding(0) : profile.floor(0));
}

/** Sets component j's rate, within the bounds. */
function setRate(model: Components, j: number, rate: number, { profile, minVariance, shrinking }: Constraints): void {
  const least = Math.max(Math.sqrt(minVariance), 1e-290);
  const fastest = 1 / Math.max(shortestMean(profile, shrinking !== undefined), least);
  const slowest = 1 / (LONGEST_MEAN * (profile.survey.max[0] || 1));
  model.values[j] = Math.min(Math.max(rate, slowest), fastest);
  if (rate >= fastest) setBound(model, j, 0, fastest === 1 / least ? Bound.minVariance : Bound.floor);
  else if (rate <= slowest) setBound(model, j, 0, Bound.ceiling);
}

const maximize: Emission["maximize"] = (next, anchor, { counts, summary, at }, constraints) => {
  counts.forEach((count, j) => {
    if (count === 0 || isFixed(constraints, j)) return;
    const exposure = summary[at + 2 * j];
    const events = count - summary[at + 2 * j + 1];
    const wasEndless = boundOf(anchor, j, 0) === Bound.ceiling;
    const wanted = eventsToExpect(events, next.values[j] * exposure, count, next.k, constraints, wasEndless);
    setRate(next, j, wanted > 0 ? wanted / exposure : 0, constraints);
  });
  return "done";
};

const SPREAD: Spread = {
  rowsAbsorbed: () => 1,
  logWidth: ({ values }, j) => -Math.log(values[j]),
  unresolved({ values }, j, _, profile) {
    if (profile.survey.min[0] > 0 || profile.isConstant(0)) return 0;
    // Exact zeros mean rounded durations. The density claims too much for a 0, whose cell is only half as wide.
    const rate = values[j] * profile.step(0);
    const zeros = -Math.expm1(-rate / 2);
    return zeros * Math.log(rate / zeros);
  },
};

const GEOMETRY: Geometry = {
  restore(model, near, constraints) {
    for (let j = 0; j < model.k; j++) {
      if (isFixed(constraints, j)) continue;
      const wasBounded = boundOf(near, j, 0) !== 0;
      const plain = near.values[j];
      setRate(model, j, wasBounded ? plain : Math.max(model.values[j], plain / 10), constraints);
      if (!wasBounded && boundOf(model, j, 0) !== 0) return false;
    }
    return true;
  },
  sensitivity(model, j, out, at) {
    if (boundOf(model, j, 0) !== Bound.ceiling) out[at] = 1 / model.values[j];
  },
};

/** Exponential components, with density rate·e^(−rate·x), for durations of 0 or more. */
export function exponential(
  options?: Record<string, never>,
): Family<ExponentialComponent> & { readonly name: "exponential" } {
  checkKeys(options, [], "exponential()");
  const kernel = exponentialKernel();
  return createFamily(
    { name: "exponential" },
    {
      schema: new Schema<ExponentialComponent>({ rate: "positive" }),
      columns: {
        univariate: true,
        support: { least: 0, expected: "values of 0 or more", remedy: "Leave the row out, or use normal()." },
        side: ["censored"],
      },
      starts: {
        cover: (profile, values, at) => values.set([1 / (profile.survey.mean[0] || shortestMean(profile))], at),
        scale: (x) => Math.cbrt(x),
        cost: () => 2,
      },
      kernel: () => kernel,
      maximize,
      location: ({ values }, j) => 1 / values[j],
      sampler: ({ values }, j, random) => scalarSampler(randomExponential.source(random)(values[j]), 0),
      distribution: ({ values }, j) => weibullDistribution(1, 1 / values[j]),
      intervals: tabulating(LeastRows.closedForm, closedFormKernel(EXPONENTIAL_FORM)),
      spread: SPREAD,
      geometry: GEOMETRY,
      varianceOptions: ["minVariance"],
    },
  );
}
