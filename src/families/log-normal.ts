import { randomLogNormal } from "d3-random";
import { checkKeys } from "../base/check";
import type { Distribution } from "../contract/distribution";
import type { Family } from "../contract/emission";
import { createFamily, scalarSampler } from "../contract/family";
import { Schema } from "../contract/schema";
import { normalDistribution, startingAtZero, stretched } from "./common/distributions";
import { logScaleEmission, positiveRoot, type Standard } from "./common/log-scale";
import { closedFormKernel } from "./intervals/closed-form";
import { LOG_NORMAL_FORM } from "./intervals/lifetimes";
import { LeastRows, tabulating } from "./intervals/tabulated";
import { varianceOfSd } from "./normal";

/** The mean and standard deviation of ln x. */
export interface LogNormalComponent {
  readonly meanLog: number;
  readonly sdLog: number;
}

// Q = D·ln t + Σ (g·z′ − w·z′² / 2), with w = 1 and g = 0 at an event, and the kernel's w and g at a censored row.
// That is Newton's method. Imputing the censored values instead would crawl where most of a component is censored.
const STANDARD: Standard = {
  entry: "logNormalLogJoint",
  locationIndex: 0,
  location: (values, at) => values[at],
  slope: (values, at) => 1 / values[at + 1],
  fromLocation: (location) => location,
  fromSlope: (slope) => 1 / slope,
  lowest: -6,
  weightColumns: (censored) => (censored ? 2 : 0),
  quadratic: true,
  expand(events, censored, [pull, pullSum]) {
    const [weight, first, second] = events.map((own, power) => own + censored[power]);
    const mean = first / weight;
    // The events pull the location down by −Σ z, and the censored rows push it up by the sum of their hazards.
    const hazards = censored[1] - pull;
    const depth = -events[1] / events[0];
    return {
      expected: depth > 0 ? hazards / depth : events[0],
      steepness: Math.max(1, depth),
      stretch: (pinned) =>
        pinned
          ? positiveRoot(second, pullSum, events[0])
          : positiveRoot(second - mean * first, pullSum - mean * pull, events[0]),
      shift: (t) => t * mean - pull / weight,
    };
  },
};

function logNormalDistribution(meanLog: number, sdLog: number): Distribution {
  const normal = normalDistribution(meanLog, sdLog);
  const mode = Math.exp(Math.min(meanLog - sdLog * sdLog, 709));
  return startingAtZero(Infinity, 0, {
    mode,
    width: mode * Math.min(1, sdLog),
    logDensity: (x) => normal.logDensity(Math.log(x)) - Math.log(x),
    tails: (x) => stretched(normal.tails(Math.log(x)), x),
    slope: (x) => ((meanLog - Math.log(x)) / (sdLog * sdLog) - 1) / x,
  });
}

/** Log-normal components, for values above 0. They take censored rows. */
export function logNormal(
  options?: Record<string, never>,
): Family<LogNormalComponent> & { readonly name: "logNormal" } {
  checkKeys(options, [], "logNormal()");
  return createFamily(
    { name: "logNormal" },
    {
      ...logScaleEmission(STANDARD),
      schema: new Schema<LogNormalComponent>({
        meanLog: "real",
        sdLog: { domain: "positive", check: (values, at, _, label) => varianceOfSd(values[at], label) },
      }),
      intervals: tabulating(LeastRows.closedForm, closedFormKernel(LOG_NORMAL_FORM)),
      location: ({ values }, j) => Math.exp(values[2 * j] + values[2 * j + 1] ** 2 / 2),
      sampler: ({ values }, j, random) =>
        scalarSampler(randomLogNormal.source(random)(values[2 * j], values[2 * j + 1]), Number.MIN_VALUE),
      distribution: ({ values }, j) => logNormalDistribution(values[2 * j], values[2 * j + 1]),
    },
  );
}
