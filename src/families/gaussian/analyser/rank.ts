// The choice of a rank. Factor analysers with factors to spare are fitted to a few clusters of the sample, and their
// weakest factors are then given back to the errors, for as long as a penalised likelihood prefers that.

import { packLower } from "../../../base/math/cholesky";
import { copyOf, indexOfLeast, sum, zeros } from "../../../base/math/vector";
import type { Emission, Seen } from "../../../contract/emission";
import type { Components } from "../../../contract/model";
import { pickBatch } from "../../../data/rows";
import { eigenpairsAbove } from "../../../wasm/eigen";
import { combinations, innerProducts } from "../../../wasm/products";
import { LowRankCovariance } from "../low-rank";
import { typicalGroups } from "./groups";
import { loadingsOf, rankOf, variancesOf } from "./parts";

/** An iteration's cost grows with the rank, and densities on real embeddings gain little beyond this. */
const MOST_CHOSEN = 32;
/**
 * Per parameter, in deviance. A factor fitted to pure noise gains up to 2, the AIC's price. The BIC's would drop weak
 * factors that do improve the density of new rows.
 */
const PRICE = 3;
/** The ranks fitted grow by this factor, until one has factors to spare. */
const GROWTH = 3;
const FIRST_FITTED = 4;

/** The most factors that d variables can determine (Ledermann 1937). */
function mostIdentified(d: number): number {
  return Math.floor((2 * d + 1 - Math.sqrt(8 * d + 1)) / 2);
}

/** Component j's loadings, turned so that each factor explains more of the columns' variances than the next. */
function principalLoadings(model: Components, j: number): Float64Array {
  const { d } = model;
  const loadings = loadingsOf(model, j);
  // The trace is then below 1, as the eigenvalues must be.
  const weights = new LowRankCovariance(variancesOf(model, j), loadings).diagonal().map((total) => 1 / (d * total));
  const axes: [value: number, vector: Float64Array][] = [];
  eigenpairsAbove(packLower(innerProducts(loadings, loadings, d, weights)), rankOf(model), -1, (value, vector) =>
    axes.push([value, copyOf(vector)]),
  );
  const turn = axes.sort((a, b) => b[0] - a[0]).flatMap(([, vector]) => [...vector]);
  return combinations(Float64Array.from(turn), loadings, d);
}

/** For each rank from 1 up to the model's, ln |Σ| if component j keeps only so many factors. */
function logDeterminants(model: Components, j: number): Float64Array {
  const { d } = model;
  const loadings = principalLoadings(model, j);
  const variances = copyOf(variancesOf(model, j));
  const result = zeros(rankOf(model));
  for (let rank = result.length; rank > 0; rank--) {
    result[rank - 1] = new LowRankCovariance(variances, loadings.subarray(0, rank * d)).logDeterminant;
    for (let a = 0; a < d; a++) variances[a] += loadings[(rank - 1) * d + a] ** 2;
  }
  return result;
}

export function chooseRank(seen: Seen, emissionFor: (rank: number) => Emission): number {
  const d = seen.profile.survey.mean.length;
  const groups = typicalGroups(seen);
  const k = groups.length;
  const batch = pickBatch(seen.sample, d, groups.flat());
  const labels = Float64Array.from(groups.flatMap((group, j) => group.map(() => j)));
  const rows = sum(batch.weights) / seen.unit;
  // A group's loadings pass through as many rows as its rank, so most of its rows must be left to judge them.
  const most = Math.min(MOST_CHOSEN, mostIdentified(d), Math.floor(rows / k / 4));
  let chosen = 1;
  for (let fitted = 1; chosen === fitted && fitted < most; ) {
    fitted = Math.min(most, Math.max(FIRST_FITTED, GROWTH * fitted));
    const model = seen.fitLabelled(emissionFor(fitted), batch, labels, k);
    if (model === undefined) break;
    // At a fit, the rows' mean squared distance is d, so the determinants decide the likelihood.
    const ranks = groups.map((_, j) => {
      const scores = logDeterminants(model, j).map(
        (own, lower) => rows * model.shares[j] * own + PRICE * emissionFor(lower + 1).schema.parameterCount(1, d),
      );
      return 1 + indexOfLeast(scores);
    });
    // The median, since a group may still hold rows of other clusters.
    chosen = ranks.sort((a, b) => a - b)[k >> 1];
  }
  return chosen;
}
