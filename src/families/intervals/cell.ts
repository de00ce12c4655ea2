// One cell of a mesh: the polynomial through a density's values at eight Gauss–Legendre nodes, and its integral.
// The cell's own variable t runs from −½ to ½.

import { range, zeros } from "../../base/math/vector";

const ROOTS = [
  -0.9602898564975363, -0.7966664774136267, -0.525532409916329, -0.1834346424956498, 0.1834346424956498,
  0.525532409916329, 0.7966664774136267, 0.9602898564975363,
];

export const NODES = 8;

/** Each is a row of factors for the values at the nodes. */
export interface CellRule {
  /** The nodes, and then the two ends. */
  readonly points: Float64Array;
  /** Nine rows. The first gives the integral from −½ to 0, and row m the coefficient of tᵐ in the rest of it. */
  readonly integral: Float64Array;
  /** The integral over the cell. */
  readonly mass: Float64Array;
  /** Two rows: the polynomial's values at the ends, where it errs most. */
  readonly ends: Float64Array;
}

let rule: CellRule | undefined;

export function cellRule(): CellRule {
  if (rule) return rule;
  const nodes = ROOTS.map((root) => root / 2);
  const [integral, mass, ends] = [NODES + 1, 1, 2].map((rows) => zeros(rows * NODES));
  nodes.forEach((node, i) => {
    // Lagrange's polynomial, lowest power first.
    const basis = nodes
      .filter((other) => other !== node)
      .reduce(
        (terms, other) =>
          range(terms.length + 1).map((m) => ((terms[m - 1] ?? 0) - other * (terms[m] ?? 0)) / (node - other)),
        [1],
      );
    basis.forEach((term, m) => {
      const coefficient = term / (m + 1);
      integral[(m + 1) * NODES + i] = coefficient;
      integral[i] -= coefficient * (-0.5) ** (m + 1);
      if (m % 2 === 0) mass[i] += coefficient * 0.5 ** m;
      ends[i] += term * (-0.5) ** m;
      ends[NODES + i] += term * 0.5 ** m;
    });
  });
  rule = { points: Float64Array.from([...nodes, -0.5, 0.5]), integral, mass, ends };
  return rule;
}

/** One row of factors, applied to the values from `at`. */
export function applyRow(factors: Float64Array, row: number, values: Float64Array, at: number): number {
  let total = 0;
  for (let i = 0; i < NODES; i++) total += factors[row * NODES + i] * values[at + i];
  return total;
}
