// From a pass's statistics to each component's sample mean and covariance.

import type { Kernel } from "../../contract/kernel";
import type { Totals } from "../../contract/m-step";
import { type Components, offsetOf } from "../../contract/model";
import type { Profile } from "../../data/profile";
import { covarianceSize } from "./structure";

export interface GaussianKernel extends Kernel {
  /** As `readMoments`, where the statistics are not those about each component's own mean. */
  readMoments?(next: Components, anchor: Components, totals: Totals, profile: Profile): boolean;
}

/** A variance this many times smaller than the squared shift of its mean has lost that factor of its precision. */
const MOST_CANCELLATION = 1e5;

export function keptItsDigits(variance: number, shift: number, mean: number, a: number, profile: Profile): boolean {
  const least = (shift * shift) / MOST_CANCELLATION;
  return variance >= least || profile.floored(a, variance, mean) >= least;
}

/** Reads statistics taken about each component's own mean, which `next` holds. Returns false if digits were lost. */
function readOwnMoments(next: Components, dense: boolean, { counts, summary, at }: Totals, profile: Profile): boolean {
  const { k, d, values } = next;
  const size = covarianceSize(dense, d);
  let accurate = true;
  for (let j = 0, first = at; j < k; j++, first += d + size) {
    if (counts[j] === 0) continue;
    const share = 1 / counts[j];
    const means = offsetOf(next, j);
    for (let a = 0, from = first + d, to = means + d; a < d; a++) {
      const shift = summary[first + a] * share;
      for (let b = dense ? 0 : a; b <= a; b++) values[to++] = (summary[from++] - shift * summary[first + b]) * share;
      values[means + a] += shift;
      accurate &&= keptItsDigits(values[to - 1], shift, values[means + a], a, profile);
    }
  }
  return accurate;
}

/** Gives each component of `next`, a copy of the anchor, its rows' mean and covariance. Returns false if digits were lost. */
export function readMoments(
  next: Components,
  anchor: Components,
  dense: boolean,
  totals: Totals,
  profile: Profile,
): boolean {
  const { readMoments: read } = totals.kernel as GaussianKernel;
  if (read) return read(next, anchor, totals, profile);
  return readOwnMoments(next, dense, totals, profile);
}
