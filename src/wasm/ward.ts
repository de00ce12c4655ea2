import type { Random } from "../base/math/random";
import { copyOf, indexOfLeast, range, zeros } from "../base/math/vector";
import { type Clustering, clustering, type Points } from "./kmeans";

/**
 * Merges the points' `groups` until k are left, each time the pair whose merge adds least to the squared distances.
 * Returns the new labels.
 *
 * Each group remembers its cheapest partner. A merge never makes a third group's cheapest cheaper, so a remembered cost
 * is a lower bound, and need be taken again only when it is the least of all.
 */
export function mergeByWard({ labels, sums }: Clustering, groups: number, k: number): Float64Array {
  const line = sums.length / groups;
  const d = line - 1;
  const sizes = zeros(groups);
  // A group that k-means emptied keeps rounding error for a weight.
  for (const label of labels) sizes[label] = Math.max(sums[label * line + d], 1e-30);
  const centres = zeros(groups * d);
  for (let j = 0; j < groups; j++) for (let a = 0; a < d; a++) centres[j * d + a] = sums[j * line + a] / sizes[j];

  const live = range(groups).filter((group) => sizes[group] > 0);
  const parents = range(groups);
  const costs = zeros(groups).map((_, group) => (sizes[group] > 0 ? 0 : Infinity));
  /** −1 where the cost is only a bound. */
  const partners = range(groups).fill(-1);
  const findPartner = (i: number): void => {
    costs[i] = Number.MAX_VALUE;
    partners[i] = live[Number(live[0] === i)];
    for (const j of live) {
      const factor = (sizes[i] * sizes[j]) / (sizes[i] + sizes[j]);
      const bar = j === i ? 0 : costs[i] / factor;
      let distance = 0;
      for (let a = 0; a < d && distance < bar; a++) distance += (centres[i * d + a] - centres[j * d + a]) ** 2;
      if (distance < bar) [costs[i], partners[i]] = [distance * factor, j];
    }
  };
  while (live.length > k) {
    const first = indexOfLeast(costs);
    if (partners[first] < 0) {
      findPartner(first);
      continue;
    }
    const [kept, merged] = [Math.max(first, partners[first]), Math.min(first, partners[first])];
    sizes[kept] += sizes[merged];
    for (let a = 0; a < d; a++)
      centres[kept * d + a] += (sizes[merged] / sizes[kept]) * (centres[merged * d + a] - centres[kept * d + a]);
    live.splice(live.indexOf(merged), 1);
    for (let group = 0; group < groups; group++) {
      if (parents[group] === merged) parents[group] = kept;
      if (group === kept || partners[group] === kept || partners[group] === merged) partners[group] = -1;
    }
    costs[merged] = Infinity;
  }
  const names = parents.map((parent) => live.indexOf(parent));
  return labels.map((label) => names[label]);
}

/** Lengths that differ by less than the first ratio need no evening out, and by more than the second would be distorted. */
const LEAST_UNEVEN = 1.5;
const MOST_UNEVEN = 5;

/**
 * Among many variables, a wide cluster's points are nearer to a narrow cluster's than to each other, but they still point
 * the same way. So each is taken as its direction, and the logarithm of its length.
 */
function evenedOut(points: Points): Points {
  const { values, weights, d } = points;
  const n = weights.length;
  const squares = zeros(n);
  for (let at = 0; at < values.length; at += n) for (let i = 0; i < n; i++) squares[i] += values[at + i] ** 2;
  const scales = squares.map((own) => own ** -0.5);
  const sorted = copyOf(scales).sort();
  if (!(sorted[n - 1] > LEAST_UNEVEN * sorted[0] && sorted[n - 1] < MOST_UNEVEN * sorted[0])) return points;
  const polar = zeros(n * d + n);
  for (let at = 0; at < values.length; at += n) for (let i = 0; i < n; i++) polar[at + i] = values[at + i] * scales[i];
  polar.set(scales.map(Math.log), n * d);
  return { values: polar, weights, d: d + 1 };
}

/**
 * Splits the points into more groups than wanted, and merges those by Ward's criterion. Plain k-means often leaves
 * two clusters under one centre when there are many; with centres to spare, every cluster gets its own.
 */
export function agglomeratedLabels(points: Points, k: number, random: Random): Float64Array {
  const groups = Math.max(k, Math.min(2 * k + 2, points.weights.length));
  return mergeByWard(clustering(points.d > 64 ? evenedOut(points) : points, groups, 2, 3, random), groups, k);
}
