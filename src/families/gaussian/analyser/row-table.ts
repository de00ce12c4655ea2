// The table for assembly/analyser/, and the error of its rough log-densities.
//
// With y = Ψ^(−1/2)·(x − μ) and U = B·Ψ^(1/2), whose norm is below 1, the squared distance is |y|² − |U·y|². The screen
// scales y and U to integers of length UNIT, and rounding moves each by at most a half. So U·y is off by at most
//
//   ε·|y|,   with ε = √d·(1 + √rank) / (2·UNIT),
//
// and its square by ε·(2 + ε)·|y|². Narrowing x and μ to f32 moves y by 2⁻²³·|m| besides, where m is the whitened mean.

import { HALF_LOG_TWO_PI } from "../../../base/math/gamma";
import { zeros } from "../../../base/math/vector";
import { type Components, offsetOf } from "../../../contract/model";
import { centreOf } from "../kernels";
import { factoredOf, rankOf, variancesOf } from "./parts";

/** As in assembly/analyser/bounds.ts. */
const UNIT = 32000;
/** A component's constant, its fixed slack, its slack per unit of |y|², and padding. */
const HEAD = 4;

/** The table holds the centre and the units of the screen, then the components as assembly/analyser/table.ts has them. */
export class RowTable {
  /** d and the rank, padded with zeros to whole panels and to pairs. */
  readonly line: number;
  readonly factors: number;

  constructor(model: Components) {
    this.line = 8 * Math.ceil(model.d / 8);
    this.factors = 2 * Math.ceil(rankOf(model) / 2);
  }

  headOf(j: number): number {
    return 2 * this.line + j * (HEAD + this.line * (3 + 1.25 * this.factors));
  }

  encode(model: Components, offsets: Float64Array, table: Float64Array): void {
    const { k, d, values } = model;
    const { line } = this;
    table.fill(0, 0, this.headOf(k));
    for (let j = 0; j < k; j++) {
      const { variances, projection, logDeterminant } = factoredOf(model, j);
      const mean = this.headOf(j) + HEAD;
      table[mean - HEAD] = offsets[j] - logDeterminant / 2 - d * HALF_LOG_TWO_PI;
      for (let a = 0, from = offsetOf(model, j); a < d; a++) {
        table[mean + a] = values[from + a];
        table[mean + line + a] = -0.5 / variances[a];
      }
      for (let f = 0; f * d < projection.length; f++)
        table.set(projection.subarray(f * d, (f + 1) * d), mean + (2 + f) * line);
    }
  }

  /** Adds what the screen reads. */
  encodeCoarse(model: Components, table: Float64Array): void {
    const { k, d, values } = model;
    const { line, factors } = this;
    const centre = centreOf(model);
    const [widest, sds] = [zeros(d), zeros(d)];
    for (let j = 0; j < k; j++)
      for (let a = 0, variances = variancesOf(model, j); a < d; a++) widest[a] = Math.max(widest[a], variances[a]);
    for (let a = 0; a < d; a++) table[line + a] = 1 / Math.sqrt(widest[a]);
    table.set(centre);
    const epsilon = (1.01 * Math.sqrt(d) * (1 + Math.sqrt(factors))) / (2 * UNIT);
    for (let j = 0; j < k; j++) {
      const { variances, projection } = factoredOf(model, j);
      const head = this.headOf(j);
      const start = table.byteOffset + 8 * (head + HEAD + (2 + factors) * line);
      const singles = new Float32Array(table.buffer, start, 2 * line);
      const shorts = new Int16Array(table.buffer, start + 8 * line, factors * line);
      let squares = 0;
      for (let a = 0, from = offsetOf(model, j); a < d; a++) {
        sds[a] = Math.sqrt(variances[a]);
        singles[a] = (values[from + a] - centre[a]) * table[line + a];
        singles[line + a] = 1 / (table[line + a] * sds[a]);
        squares += (values[from + a] - centre[a]) ** 2 / variances[a];
      }
      for (let from = 0, to = 0; from < projection.length; from += d, to += line)
        for (let a = 0; a < d; a++) shorts[to + a] = Math.floor(UNIT * projection[from + a] * sds[a] + 0.5);
      // A shift s of y changes the distance by at most 10⁻⁴·|y|² + (10⁴ + 1)·s². The sums in f32 are charged for by d.
      table[head + 1] = 1 + 1e4 * 2 ** -46 * squares;
      table[head + 2] = (epsilon * (2 + epsilon) + 2e-4 + d * 2 ** -22) / 2;
    }
  }
}
