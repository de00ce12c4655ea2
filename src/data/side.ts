// Side columns say something of each row besides its variables and its weight: `censored` is one. They travel with
// the rows by name, and only the emission that takes one knows what it means.

import { zeros } from "../base/math/vector";

/** One number per row in each. A column that is absent counts as all 0. */
export type SideColumns = Readonly<Record<string, Float64Array>>;

export function mapSide(
  side: SideColumns | undefined,
  change: (column: Float64Array, name: string) => Float64Array,
): SideColumns | undefined {
  return side && Object.fromEntries(Object.entries(side).map(([name, column]) => [name, change(column, name)]));
}

/** The side columns of the rows at `indices`. */
export function pickSide(side: SideColumns | undefined, indices: ArrayLike<number>): SideColumns | undefined {
  return mapSide(side, (column) => zeros(indices.length).map((_, i) => column[indices[i]]));
}

export function sliceSide(side: SideColumns | undefined, first: number, count: number): SideColumns | undefined {
  return mapSide(side, (column) => column.subarray(first, first + count));
}
