// Fresh starts: partitions of the sample that differ in kind.

import type { Random } from "../../base/math/random";
import { range, zeros } from "../../base/math/vector";
import { kMeans, type Points } from "../../wasm/kmeans";
import { agglomeratedLabels } from "../../wasm/ward";
import type { Study } from "../study";
import type { Features, Space } from "./features";

/** Groups of equal weight along one variable. */
function quantileLabels({ values, weights }: Points, k: number): Float64Array {
  const labels = zeros(weights.length);
  const total = weights.reduce((a, b) => a + b);
  let passed = 0;
  let label = -1;
  range(weights.length)
    .sort((i, j) => values[i] - values[j])
    .forEach((i, rank) => {
      // A heavy value may span several quantiles, and no group may be left empty.
      const due = Math.floor((k * (passed + weights[i] / 2)) / total);
      if (label < k - 1 && (due > label || weights.length - rank < k - label)) label++;
      labels[i] = label;
      passed += weights[i];
    });
  return labels;
}

/** The spaces in which successive starts are made. */
function spacesFor({ d, emission }: Study, rows: number, k: number): Space[] {
  if (d === 1) return ["standard"];
  const spaces: Space[] = emission.starts.unitDependent ? ["raw", "standard"] : ["range", "standard"];
  // Whitening costs d² a row, which on long rows would be most of the fit.
  const passes = d > 64 ? 1 : 16;
  // Counts and answers have no wide direction to hide a narrow one.
  const whitens = emission.spread !== undefined && rows > 2 * d && d * d <= passes * k * emission.starts.cost(d);
  return whitens ? [...spaces, "white"] : spaces;
}

/** The labels of fresh start number `index`. Successive starts take turns among the spaces, then the methods. */
export function freshLabels(features: Features, study: Study, k: number, index: number, random: Random): Float64Array {
  const { partition } = study.emission.starts;
  if (partition && index % 2 === 1) return partition(features.rows, study.d, k, random);
  if (study.d === 1 && index === 1) return quantileLabels(features.in("raw"), k);
  const spaces = spacesFor(study, features.in("raw").weights.length, k);
  const points = features.in(spaces[index % spaces.length]);
  const method = Math.floor(index / spaces.length) % 4;
  if (method === 0) return agglomeratedLabels(points, k, random);
  // Careful runs of k-means tend to agree, so some are rough, for variety.
  return kMeans(points, k, method === 1 ? 2 + Math.floor(Math.log(k)) : 1, method === 1 ? 12 : 0, random);
}

/** The same number for the same partition, however its groups are numbered. */
export function partitionKey(labels: Float64Array): number {
  const names: number[] = [];
  let groups = 0;
  let key = 0;
  for (let i = 0; i < labels.length; i++) {
    names[labels[i]] ??= ++groups;
    key = (Math.imul(key, 0x01000193) + names[labels[i]]) | 0;
  }
  return key;
}
