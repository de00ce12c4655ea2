import { randomWeibull } from "d3-random";
import { checkKeys } from "../base/check";
import { logGamma } from "../base/math/gamma";
import type { Family } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import { Schema } from "../contract/schema";
import { weibullDistribution } from "./common/distributions";
import { logScaleEmission, positiveRoot, type Standard } from "./common/log-scale";
import { closedFormKernel } from "./intervals/closed-form";
import { WEIBULL_FORM } from "./intervals/lifetimes";
import { LeastRows, tabulating } from "./intervals/tabulated";

export interface WeibullComponent {
  readonly shape: number;
  readonly scale: number;
}

/** The kernel stops e^z at a power of ±600. */
const CAPPED = 550;

// Q = D·ln t + Σ δ·z′ − Σ e^z′. Its best c makes Σ e^z′ equal D, which leaves ln Σ e^(t·z), nearly a parabola in t.
const STANDARD: Standard = {
  entry: "weibullLogJoint",
  locationIndex: 1,
  location: (values, at) => Math.log(values[at + 1]),
  slope: (values, at) => values[at],
  fromLocation: (location) => Math.exp(location),
  fromSlope: (slope) => slope,
  lowest: -20.7,
  weightColumns: () => 1,
  expand([events, eventSum], [expected, first, second], _, count) {
    const mean = first / expected;
    const variance = Math.max(0, second / expected - mean * mean);
    // Capped powers weigh the rows about equally, as the true ones would at t = 0.
    const about = Math.abs(Math.log(expected / count)) > CAPPED ? 0 : 1;
    return {
      expected,
      steepness: 1,
      stretch: (pinned) =>
        pinned
          ? positiveRoot(second / expected, (eventSum - first + second) / expected, events / expected)
          : positiveRoot(variance, eventSum / events - mean + variance * about, 1),
      shift: (t) => Math.log((about ? expected : count) / events) + (t - about) * (mean + (variance * (t - about)) / 2),
    };
  },
};

/** Weibull components, with survival e^(−(x / scale)^shape), for durations above 0. They take censored rows. */
export function weibull(options?: Record<string, never>): Family<WeibullComponent> & { readonly name: "weibull" } {
  checkKeys(options, [], "weibull()");
  return createFamily(
    { name: "weibull" },
    {
      ...logScaleEmission(STANDARD),
      schema: new Schema<WeibullComponent>({ shape: "positive", scale: "positive" }),
      intervals: tabulating(LeastRows.closedForm, closedFormKernel(WEIBULL_FORM)),
      location: ({ values }, j) => values[2 * j + 1] * Math.exp(logGamma(1 + 1 / values[2 * j])),
      sampler: ({ values }, j, random) =>
        scalarSampler(randomWeibull.source(random)(values[2 * j], 0, values[2 * j + 1]), Number.MIN_VALUE),
      distribution: ({ values }, j) => weibullDistribution(values[2 * j], values[2 * j + 1]),
    },
  );
}
