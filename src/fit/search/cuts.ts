// Ways to cut one component's rows in two. Each gives a label of 0 or 1 for every point.

import type { Random } from "../../base/math/random";
import { copyOf, indexOfLeast, range, zeros } from "../../base/math/vector";
import { kMeans, type Points } from "../../wasm/kmeans";
import { pickPoints, rescaled } from "./features";

/** `logDensities` are the points' own, under the current fit. */
type Cut = (points: Points, logDensities: Float64Array, random: Random) => Float64Array;

/** A peak is the smallest ball that holds this share of so many points. */
const PEAK_SHARE = 0.08;
const PEAK_SAMPLE = 96;

/** Every point's squared distance from one of them. */
function distancesFrom({ values, weights }: Points, point: number): Float64Array {
  const count = weights.length;
  const distances = zeros(count);
  for (let at = 0; at < values.length; at += count) {
    for (let i = 0; i < count; i++) distances[i] += (values[at + i] - values[at + point]) ** 2;
  }
  return distances;
}

/** The points with weight on the likelier half alone. Heavy tails would draw a centre of k-means to themselves. */
export function core({ values, weights, d }: Points, logDensities: Float64Array): Points {
  const median = copyOf(logDensities).sort()[logDensities.length >> 1];
  return { values, weights: weights.map((weight, i) => (logDensities[i] < median ? 0 : weight)), d };
}

export const CUTS = {
  /** Side by side. */
  halves: (points, _, random) => kMeans(points, 2, 3, 6, random),

  /** The least likely point and its neighbours, as far as the widest gap: an outlier, or a small cluster. */
  outliers(points, logDensities) {
    const distances = distancesFrom(points, indexOfLeast(logDensities));
    const sorted = copyOf(distances).sort();
    const gapAfter = (i: number): number => Math.sqrt(sorted[i + 1]) - Math.sqrt(sorted[i]);
    let last = 0;
    for (let i = 1; i < sorted.length / 2; i++) if (gapAfter(i) > gapAfter(last)) last = i;
    return distances.map((distance) => Number(distance <= sorted[last]));
  },

  /** The neighbours of the point where the data is densest, for a narrow component within a wide one. */
  peak(points, _, random) {
    const { weights, d } = points;
    const rows = weights.length;
    const size = Math.min(rows, PEAK_SAMPLE);
    const phase = random();
    const few = range(size).map((i) => Math.floor(((i + phase) * rows) / size));
    const sample = pickPoints(points, few, zeros(size));
    const rank = Math.min(size >> 1, Math.max(d + 1, Math.ceil(PEAK_SHARE * size)));
    const centres = range(size).filter((i) => i % 3 === 0);
    const radii = centres.map((i) => distancesFrom(sample, i).sort()[rank]);
    const densest = indexOfLeast(radii);
    return distancesFrom(points, few[centres[densest]]).map((distance) => Number(distance <= radii[densest]));
  },

  /** The least likely points, for a wide component behind a narrow one. */
  tails(_, logDensities, random) {
    const threshold = copyOf(logDensities).sort()[Math.floor(logDensities.length * (0.1 + 0.5 * random()))];
    return logDensities.map((logDensity) => Number(logDensity <= threshold));
  },

  /** Side by side, across a random direction, on the component's own scale. */
  rough: (points, _, random) => kMeans(rescaled(points), 2, 1, 1, random),
} as const satisfies Record<string, Cut>;

export type CutName = keyof typeof CUTS;
