// Intervals tell only how the probability is divided at their ends. A model needs as many of those as it has parameters.

import { refuse } from "../base/check";
import { counted, MixtureError, type Warning } from "../base/errors";
import { range, toArray, zeros } from "../base/math/vector";
import { tailsOf } from "../contract/distribution";
import { freeParameters } from "../contract/latent";
import type { Model } from "../contract/model";
import { hasIntervals, looksCumulative } from "../data/intervals";
import type { Study } from "./study";

/** An end says something of a component if at least this many of its rows are expected on each side. */
const LEAST_ROWS = 0.05;

/** The sample's distinct ends that have rows on both sides, or undefined if some values are exact. */
function innerEnds({ sample: { side }, constraints, emission }: Study): number[] | undefined {
  if (!constraints.profile.isBinned || !hasIntervals(side)) return undefined;
  const { least = -Infinity, most = Infinity, whole } = emission.columns.support ?? {};
  const { lower, upper } = side;
  const ends = zeros(2 * lower.length);
  for (let i = 0; i < ends.length; i++) {
    const end = (i & 1 ? upper : lower)[i >> 1];
    ends[i] = Math.min(whole ? Math.max(Math.floor(end), Math.ceil(least) - 1) : Math.max(end, least), most);
  }
  return toArray(ends.sort(), 0, ends.length)
    .filter((end, i) => end > ends[i - 1])
    .slice(0, -1);
}

/** Throws if k leaves no main component, or if the rows are intervals that cannot determine k components. */
export function requireDetermined(study: Study, k: number): void {
  const extras = study.emission.extras?.count ?? 0;
  if (k <= extras) refuse("k", `at least ${extras + 1}, since it counts the extras of combine() too`, k);
  const ends = study.sample.complete ? innerEnds(study) : undefined;
  if (ends === undefined) return;
  const { lower, upper } = study.sample.side as Record<string, Float64Array>;
  const parameters = freeParameters(study, k, 1);
  const overlap = lower.reduce((a, b) => Math.max(a, b)) < upper.reduce((a, b) => Math.min(a, b));
  if (parameters <= (overlap ? 0 : ends.length)) return;
  const cause = overlap
    ? "one value lies in every interval that has any rows"
    : `it has ${counted(parameters, "parameter")}, and they divide the rows at only ${counted(ends.length, "point")}`;
  throw new MixtureError(
    "too-few-rows",
    `The bins cannot determine a fit with k = ${k}: ${cause}. Use finer bins${k > 1 ? " or a smaller k" : ""}.`,
  );
}

/** For counts that look cumulative, or else for each component that lies within too few of the bins for its own parameters. */
export function binWarnings(study: Study, model: Model): Warning[] {
  const { emission, rows } = study;
  const ends = innerEnds(study);
  if (ends === undefined) return [];
  const { weights, side } = study.sample;
  if (looksCumulative(weights, side?.upper.at(-1) as number)) {
    const message =
      "The counts never fall and then level off, as cumulative counts do. If they are, pass their differences.";
    return [{ code: "cumulative-counts", message }];
  }
  const own = freeParameters(study, model.k + 1, 1) - freeParameters(study, model.k, 1) - 1;
  return range(model.k).flatMap((j): Warning | [] => {
    const part = emission.distribution?.(model, j);
    if (!part || model.weights[j] === 0 || emission.extras?.kindOf(model, j) || study.fixedCount) return [];
    const least = Math.log(Math.min(0.01, LEAST_ROWS / (model.weights[j] * rows)));
    let cuts = 0;
    for (let i = 0; i < ends.length && cuts < own; i++) {
      const { lower, upper } = tailsOf(part, ends[i]);
      if (Math.min(lower, upper) > least) cuts++;
    }
    if (cuts >= own) return [];
    const message = `Component ${j} lies within ${counted(cuts + 1, "bin")}, so the data gives its weight but not its place or spread there. Use finer bins or a smaller k.`;
    return { code: "not-identified", message };
  });
}
