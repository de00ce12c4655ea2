// Rows on which to choose a rank. A factor would be spent on the line between two clusters, so each group must be one.

import { seededRandom } from "../../../base/math/random";
import { dot, range, zeros } from "../../../base/math/vector";
import type { Seen } from "../../../contract/emission";
import type { Points } from "../../../wasm/kmeans";
import { agglomeratedLabels } from "../../../wasm/ward";

const GROUPS = 3;
/** In the halves' standard deviations. Those of a normal lie 2.7 apart, and those of a uniform 3.5. */
const APART = 4;
/** Fewer rows than this can look like two clusters by chance. */
const LEAST_HALVED = 24;

/** Some of the sample's rows. Each column is divided by its range, and a gap is put at its mean. */
function pointsOf({ sample, profile }: Seen, rows: readonly number[]): Points {
  const { mean, min, max } = profile.survey;
  const [n, d] = [rows.length, mean.length];
  const scales = max.map((most, a) => 1 / (most - min[a]));
  const values = zeros(n * d);
  // Eight rows at a time fill whole cache lines.
  for (let first = 0; first < n; first += 8) {
    for (let a = 0, end = Math.min(n, first + 8); a < d; a++)
      for (let i = first; i < end; i++) values[a * n + i] = (sample.values[rows[i] * d + a] - mean[a]) * scales[a] || 0;
  }
  return { values, weights: Float64Array.from(rows, (row) => sample.weights[row]), d };
}

/** Whether the points labelled 0 and those labelled 1 are clearly apart, along the line between their means. */
function areApart({ values, d }: Points, labels: Float64Array): boolean {
  const n = labels.length;
  const sizes = [0, 1].map((half) => labels.filter((label) => label === half).length);
  if (Math.min(...sizes) < 2) return false;
  const pulls = [0, 1].map((half) => labels.map((label) => Number(label === half) / sizes[half]));
  const chances = labels.map((label) => 1 / (sizes[label] * (sizes[label] - 1)));
  const along = zeros(n);
  let gap = 0;
  for (let a = 0, at = 0; a < d; a++, at += n) {
    const lower = dot(pulls[0], values, at);
    const step = dot(pulls[1], values, at) - lower;
    gap += step * step;
    for (let i = 0; i < n; i++) {
      const offset = values[at + i] - lower - labels[i] * step;
      along[i] += offset * step;
      // Among many variables, two means lie well apart by chance alone.
      gap -= chances[i] * offset * offset;
    }
  }
  return gap > APART * Math.sqrt(dot(along, along) / (n - 2));
}

/** The rows, or if they are clearly several clusters, about the largest of those. */
function oneCluster(seen: Seen, rows: number[]): number[] {
  if (rows.length < LEAST_HALVED) return rows;
  const points = pointsOf(seen, rows);
  const labels = agglomeratedLabels(points, 2, seededRandom(0));
  if (!areApart(points, labels)) return rows;
  const [first, second] = [0, 1].map((half) => rows.filter((_, i) => labels[i] === half));
  return oneCluster(seen, first.length > second.length ? first : second);
}

/** The sample's rows in a few clusters, from the groups of middling size that k-means finds. */
export function typicalGroups(seen: Seen): number[][] {
  const all = range(seen.sample.weights.length);
  const groups = range(seen.k).map((): number[] => []);
  for (const [row, label] of agglomeratedLabels(pointsOf(seen, all), seen.k, seededRandom(0)).entries())
    groups[label].push(row);
  const bySize = groups.filter((rows) => rows.length > 0).sort((a, b) => b.length - a.length);
  return bySize
    .slice(Math.max(0, bySize.length - GROUPS) >> 1)
    .slice(0, GROUPS)
    .map((rows) => oneCluster(seen, rows));
}
