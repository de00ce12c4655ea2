// A column such as a count that is mostly 0 offers the search a cheap gain: one component for the zeros, narrow in that
// column alone, whatever the other columns say. So the search sees such a column blurred, and the polish sees it as it is.

import { range } from "../base/math/vector";
import type { Profile } from "../data/profile";

const MOST_LEVELS = 20;
/** The blur, as a share of the column's variance. */
const BLUR = 1 / 2;

/** So many rows show a majority well enough. */
const VOTERS = 500;

/** Whether more than half of column a's values are one value, by Boyer and Moore's vote. */
function hasMajority(sample: Float64Array, a: number, d: number): boolean {
  const step = d * Math.ceil(sample.length / d / VOTERS);
  let [candidate, lead] = [0, 0];
  for (let at = a; at < sample.length; at += step) {
    if (lead === 0) candidate = sample[at];
    lead += sample[at] === candidate ? 1 : -1;
  }
  lead = 0;
  for (let at = a; at < sample.length; at += step) lead += sample[at] === candidate ? 1 : -1;
  return lead > 0;
}

/** The profile with more rounding in those columns, or the same one if there are none. */
export function blurred(profile: Profile): Profile {
  const { variance } = profile.survey;
  const d = variance.length;
  const blurs = range(d).map(
    (a) => d > 1 && hasMajority(profile.sample, a, d) && profile.levels(a).length <= MOST_LEVELS,
  );
  if (!blurs.includes(true)) return profile;
  const rounding = (a: number): number => Math.max(profile.rounding(a), blurs[a] ? BLUR * variance[a] : 0);
  return Object.assign(Object.create(profile), { rounding });
}
