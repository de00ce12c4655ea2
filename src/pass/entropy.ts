import { Operation } from "../wasm/kernels";
import { AMBIGUITY, COLUMN, type Tile } from "../wasm/layout";

/**
 * After `logSumExp`, column j of `joint` holds e = γ_j / max γ, and column k holds w / Σe. The entropy −Σ w·γ·ln γ is
 * the ambiguity, which has just been added, less Σ (w / Σe)·e·ln e. This adds that rest.
 */
export function completeEntropy(tile: Tile): void {
  const { kernels, f64 } = tile.instance;
  const { k, joint, span } = tile;
  const [scales, terms, total] = [joint + k * COLUMN, joint + (k + 1) * COLUMN, tile.summary / 8 + AMBIGUITY];
  // The kernel can only add, so the total changes sign meanwhile.
  f64[total] *= -1;
  for (let column = joint; column < scales; column += COLUMN) {
    kernels.logColumn(column, span, terms);
    kernels.combineColumns(Operation.multiply, terms, column, 0, span, 1, terms);
    kernels.weightedSums(terms, span, 1, 1, scales, total * 8);
  }
  f64[total] = 0 - f64[total];
}
