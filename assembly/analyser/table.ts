// Where things lie in the table of src/families/gaussian/analyser/row-table.ts.

export let d: usize = 0;
export let rank: usize = 0;
/** The bytes of a row in f64, padded to whole panels. It takes half of that in f32, and a quarter in 16 bits. */
export let line: usize = 0;
/** The rank, padded to whole pairs. */
export let factors: usize = 0;
export let table: usize = 0;

export function setTable(dimensions: usize, ownRank: usize, pointer: usize): void {
  d = dimensions;
  rank = ownRank;
  line = (d * 8 + 63) & ~63;
  factors = (rank + 1) & ~1;
  table = pointer;
}

/** Component j's constant and slacks. */
@inline
export function headOf(j: usize): usize {
  return table + 2 * line + j * (line * 3 + factors * (line + line / 4) + 32);
}

/** Its mean, then −1 / (2·Ψ), then the rows of B. */
@inline
export function meanOf(j: usize): usize {
  return headOf(j) + 32;
}

/** Its mean and its scales in f32, then the rows of U in 16 bits. */
@inline
export function coarseOf(j: usize): usize {
  return meanOf(j) + (factors + 2) * line;
}
