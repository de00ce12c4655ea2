// Cuts a mixture's support into pieces on which its density is a polynomial, to a checked error.
//
// Each octave of the scale is divided into equal cells, more finely until two checks pass: the polynomials meet the
// density at the cells' ends, and their integral is the octave's probability. The second catches a spike between nodes.

import { range } from "../../base/math/vector";
import type { Distribution } from "../../contract/distribution";
import { applyRow, cellRule, NODES } from "./cell";
import type { Scale } from "./scale";

/** The error allowed, as a share of a cell's probability or of `SMALL`, whichever is larger. */
const TOLERANCE = 1e-11;
/** A difference of the table's values that is smaller than this has lost too many digits, and is not used. */
export const SMALL = 1e-6;
/** Octaves on each side of the components' modes. */
const REACH = 40;
const MOST_OCTAVES = 230;
export const MOST_CELLS = 2048;
const POINTS = NODES + 2;

/** The mixture, by the family's own kernels. */
export interface Measures {
  densities(values: Float64Array): Float64Array;
  /** The probabilities between successive edges. */
  masses(edges: readonly number[]): Float64Array;
}

/** An octave, or all that lies beyond the first or the last. */
export interface Piece {
  /** u starts at 2 to this power. */
  readonly power: number;
  readonly lower: number;
  readonly upper: number;
  readonly mass: number;
  /** Left out where the probability is negligible or oversized, or no polynomials will do. */
  cells?: Cells;
}

export interface Cells {
  readonly count: number;
  /** Ten numbers a cell, for its points: x, and the density in the cell's own variable. */
  readonly values: Float64Array;
  readonly densities: Float64Array;
}

export function isNegligible({ mass }: Piece): boolean {
  return mass < 0.01 * TOLERANCE * SMALL;
}

/** Under truncation the mixture is scaled to its visible part, so a piece beyond that can have any mass. */
export function isOversized({ mass }: Piece): boolean {
  return !(mass < 2);
}

export function pointsOf(cell: number): number {
  return cell * POINTS;
}

function piecesOf(parts: readonly Distribution[], scale: Scale, measures: Measures): Piece[] {
  const centres = parts.map(({ mode, width, least, most }) =>
    Math.round(Math.log2(scale.forward(Math.min(Math.max(mode, least + width), most - width)))),
  );
  const [first, last] = [Math.max(Math.min(...centres) - REACH, -1000), Math.min(Math.max(...centres) + REACH, 1000)];
  // Where x has too few digits to tell octaves apart, they are left to the outer pieces.
  const powers = range(Math.max(0, Math.min(last - first, MOST_OCTAVES)) || 0)
    .map((i) => first + i)
    .filter((power) => {
      const x = scale.back(2 ** power);
      return Math.abs(scale.forward(x) / 2 ** power - 1) < 1e-6;
    });
  const whole = powers.filter((power, i) => power === powers[0] + i);
  const edges = [-Infinity, ...whole.map((power) => scale.back(2 ** power)), Infinity];
  return Array.from(measures.masses(edges), (mass, i) => ({
    power: whole[i - 1] ?? -Infinity,
    lower: edges[i],
    upper: edges[i + 1],
    mass,
  }));
}

interface Attempt {
  readonly piece: Piece;
  readonly count: number;
  /** The last attempt's `excessOf`. */
  readonly earlier: number;
}

function evaluate(attempts: readonly Attempt[], scale: Scale, measures: Measures): Cells[] {
  const { points } = cellRule();
  const values = new Float64Array(pointsOf(attempts.reduce((total, { count }) => total + count, 0)));
  const stretches = new Float64Array(values.length);
  let at = 0;
  for (const { piece, count } of attempts) {
    const width = 2 ** piece.power / count;
    for (let cell = count; cell < 2 * count; cell++) {
      for (let i = 0; i < POINTS; i++, at++) {
        const u = (cell + 0.5 + points[i]) * width;
        values[at] = scale.back(u);
        stretches[at] = scale.stretch(u) * width;
      }
    }
  }
  const densities = measures.densities(values);
  for (let i = 0; i < at; i++) densities[i] *= stretches[i];
  at = 0;
  return attempts.map(({ count }) => {
    const from = at;
    at += pointsOf(count);
    return { count, values: values.subarray(from, at), densities: densities.subarray(from, at) };
  });
}

/** The largest error, as a multiple of that allowed. */
function excessOf({ count, densities }: Cells, expected: number): number {
  const { mass, ends } = cellRule();
  let [total, worst] = [0, 0];
  for (let at = 0; at < pointsOf(count); at += POINTS) {
    const own = applyRow(mass, 0, densities, at);
    total += own;
    for (let end = 0; end < 2; end++) {
      const error = applyRow(ends, end, densities, at) - densities[at + NODES + end];
      worst = Math.max(worst, Math.abs(error) / Math.max(own, SMALL));
    }
  }
  return Math.max(worst, Math.abs(total - expected) / Math.max(expected, SMALL)) / TOLERANCE;
}

/** The pieces in order, from −∞ to ∞. */
export function meshOf(parts: readonly Distribution[], scale: Scale, measures: Measures): Piece[] {
  const pieces = piecesOf(parts, scale, measures);
  let attempts: Attempt[] = pieces
    .slice(1, -1)
    .filter((piece) => !isNegligible(piece) && !isOversized(piece))
    .map((piece) => ({ piece, count: piece.mass > SMALL ? 4 : 1, earlier: Infinity }));
  let room = MOST_CELLS - attempts.reduce((total, { count }) => total + count, 0);
  while (attempts.length > 0) {
    const found = evaluate(attempts, scale, measures);
    attempts = attempts.flatMap(({ piece, count, earlier }, i) => {
      const excess = excessOf(found[i], piece.mass);
      if (excess <= 1) piece.cells = found[i];
      // The error goes as the eighth power of a cell's width. A small one that does not fall is rounding.
      const isStuck = excess < 1e-5 / TOLERANCE && excess > earlier / 2;
      const more = Math.ceil(count * Math.min(1.2 * excess ** (1 / NODES), 8)) - count;
      if (!(excess > 1) || isStuck || more > room / 2) return [];
      room -= more;
      return { piece, count: count + more, earlier: excess };
    });
  }
  return pieces;
}
