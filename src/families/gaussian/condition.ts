// A Gaussian's distribution of some of its variables, with the others missing, ignored or known.

import { triangle } from "../../base/math/cholesky";
import { zeros } from "../../base/math/vector";
import type { Conditioning, Family } from "../../contract/emission";
import { emissionOf } from "../../contract/family";
import { type Components, leadingValue, offsetOf } from "../../contract/model";
import { cholesky } from "../../wasm/cholesky";
import { type Completion, MarginalKernel } from "./missing-kernel";
import { runLengths } from "./pattern-runs";
import { covarianceSize, type Structure } from "./structure";

/** The components' values over the columns `kept`, with packed `matrices` or variances. */
function restrictedValues(
  model: Components,
  dense: boolean,
  matrices: boolean,
  kept: readonly number[],
  known: readonly number[],
  row: Float64Array,
): Float64Array {
  const { k, d, values } = model;
  const size = kept.length + covarianceSize(matrices, kept.length);
  const result = zeros(k * size);
  const given = dense ? known : [];
  const order = given.concat(kept);
  for (let j = 0; j < k; j++) {
    const from = offsetOf(model, j);
    const entry = (a: number, b: number): number =>
      dense ? values[from + d + triangle(Math.max(a, b)) + Math.min(a, b)] : a === b ? values[from + d + a] : 0;
    // With the known columns first, the factor's first columns regress on them, and its last block is what is left.
    const lower = zeros(given.length > 0 ? triangle(order.length) : 0);
    if (given.length > 0) {
      for (let a = 0, at = 0; a < order.length; a++)
        for (let b = 0; b <= a; b++) lower[at++] = entry(order[a], order[b]);
      cholesky(lower, 0, order.length, lower, 0, (_, pivot, diagonal) => Math.max(pivot, 1e-15 * diagonal));
    }
    const white = zeros(given.length);
    const to = j * size;
    let next = to + kept.length;
    order.forEach((column, a) => {
      let mean = values[from + column];
      for (let c = 0; c < Math.min(a, given.length); c++) mean += lower[triangle(a) + c] * white[c];
      if (a < given.length) {
        white[a] = (row[column] - mean) / lower[triangle(a) + a];
        return;
      }
      result[to + a - given.length] = mean;
      for (let b = matrices ? given.length : a; b <= a; b++, next++) {
        if (given.length === 0) result[next] = entry(column, order[b]);
        else for (let c = given.length; c <= b; c++) result[next] += lower[triangle(a) + c] * lower[triangle(b) + c];
      }
    });
  }
  return result;
}

/** Few structures survive the loss of a variable, so `unstructured` gives the family that restricted components have. */
export function gaussianConditioning(
  { dense }: Structure,
  unstructured: () => Family,
  completion: Completion,
): Conditioning {
  return {
    marginalizing({ kernel: ownKernel, columns, starts }) {
      const kernel = new MarginalKernel(completion);
      return {
        columns: { ...columns, marginalizes: true, derived: runLengths },
        // The search budgets for completing the rows too.
        starts: { ...starts, cost: (d) => 2 * starts.cost(d) + 16 },
        kernel(components) {
          // Choosing its own kernel makes the family factor the covariances.
          ownKernel(components);
          return kernel;
        },
      };
    },
    expectedValue: (components, kernel, tile, j, i, a) =>
      leadingValue(components, j, a) + (kernel as MarginalKernel).shiftOf(j, tile, i, a),
    restrict(components, kept, known, row) {
      const emission = emissionOf(unstructured());
      const matrices = !emission.schema.keys.includes("variance");
      return { emission, values: restrictedValues(components, dense, matrices, kept, known, row) };
    },
  };
}
