// A mesh as the table of assembly/intervals/tabulated.ts, and that table's moments as weights for the mesh's nodes.

import { applyRow, cellRule, NODES } from "./cell";
import { isNegligible, isOversized, MOST_CELLS, type Piece, pointsOf, SMALL } from "./mesh";
import type { Scale } from "./scale";

/** In numbers. The layout is drawn in that file. */
const LEAST = 4;
const OCTAVES = 6;
const EXPONENTS = 2048;
const CELLS = OCTAVES + 2 * EXPONENTS;
const CELL = 20;
const MOMENTS = 10;
const BIAS = 1023;
/** Adding this leaves a whole number in a double's low bits. */
const ROUNDER = 6755399441055744;
/** There is room for the cells, one for each piece that has none, and one for each end of the support. */
export const LONGEST_TABLE = CELLS + CELL * (MOST_CELLS + 256);
/** Stands for an oversized mass, which would swamp the sums. A row that spanned it would fall below 0, and not be served. */
const BARRIER = -1000;
/** A sum of moments that is a smaller share of its terms is their rounding. */
const CANCELLED = 1e-14;

export function cumulativeTable(scale: Scale, pieces: readonly Piece[]): Float64Array {
  const { integral, mass } = cellRule();
  const table = new Float64Array(CELLS + CELL * pieces.reduce((total, { cells }) => total + (cells?.count ?? 1), 2));
  table.set(scale.numbers);
  table[LEAST] = SMALL;
  let [at, exponent, total, carried] = [CELLS, 0, 0, 0];
  /** Gives the next `count` cells to the exponents below `end`. */
  const direct = (end: number, count: number): void => {
    for (; exponent < end; exponent++) {
      table[OCTAVES + 2 * exponent] = count;
      table[OCTAVES + 2 * exponent + 1] = ROUNDER + 8 * (at - CELLS - count * CELL);
    }
  };
  /** Writes the distribution function so far, plus `middle`. What rounding takes from it is carried beside it. */
  const addCell = (middle: number, own: number): void => {
    table[at] = total;
    table[at + 1] = carried + middle;
    const sum = total + own;
    carried += Math.abs(total) > Math.abs(own) ? total - sum + own : own - sum + total;
    total = sum;
    at += CELL;
  };
  direct(1, 0);
  addCell(0, 0);
  pieces.forEach((piece, p) => {
    const { cells } = piece;
    direct(p + 1 < pieces.length ? pieces[p + 1].power + BIAS : EXPONENTS - 1, cells?.count ?? 0);
    // NaN sends the rows that end here to the family's own kernel.
    if (cells === undefined) addCell(isNegligible(piece) ? 0 : Number.NaN, isOversized(piece) ? BARRIER : piece.mass);
    for (let cell = 0; cells && cell < cells.count; cell++) {
      const from = pointsOf(cell);
      for (let m = 1; m <= NODES; m++) table[at + 1 + m] = applyRow(integral, m, cells.densities, from);
      const own = applyRow(mass, 0, cells.densities, from);
      addCell(applyRow(integral, 0, cells.densities, from), own);
      // Rounding an end's place in its octave moves more probability where the density is high.
      table[LEAST] = Math.max(table[LEAST], (SMALL * own * cells.count) / 8);
    }
  });
  direct(EXPONENTS, 0);
  addCell(0, 0);
  return table;
}

/**
 * Shares the weight of the rows that were looked up among the nodes, and the pieces that have none. Each gets its part
 * in the rows' probabilities, times weight / probability. At the edge of the rows, a node's may be below 0.
 */
export function spreadRows(
  pieces: readonly Piece[],
  table: Float64Array,
  addNode: (value: number, weight: number) => void,
  addPiece: (piece: Piece, weight: number) => void,
): void {
  const { integral, mass } = cellRule();
  let at = table.length - CELL + MOMENTS;
  // Σ weight / probability over the rows that hold the boundary just above the cell at hand.
  let [covering, size] = [0, 0];
  const stepDown = (): void => {
    covering += table[at];
    size += Math.abs(table[at]);
    if (Math.abs(covering) < CANCELLED * size) covering = 0;
    at -= CELL;
  };
  for (let p = pieces.length - 1; p >= 0; p--) {
    const { cells } = pieces[p];
    if (cells === undefined) {
      stepDown();
      if (covering !== 0 && !isNegligible(pieces[p]) && !isOversized(pieces[p]))
        addPiece(pieces[p], covering * pieces[p].mass);
      continue;
    }
    for (let cell = cells.count - 1; cell >= 0; cell--) {
      stepDown();
      if (covering === 0 && table[at] === 0 && table[at + 2] === 0) continue;
      for (let i = 0, point = pointsOf(cell); i < NODES; i++, point++) {
        // The first moment is kept twice, so that those of t to t⁸ are at 2 to 9.
        let share = covering * mass[i];
        for (let m = 0; m <= NODES; m++) share += integral[m * NODES + i] * table[at + 1 + m];
        if (share !== 0) addNode(cells.values[point], share * cells.densities[point]);
      }
    }
  }
}
