// For each diagonal Gaussian, the others that can matter to a row near it.
//
// Let a row lie r from component i, and let i's mean lie D from component j, each in that component's standard
// deviations. Along the line from j's mean to i's, one of i's deviations is at most ρ of j's, so the row lies at least
// D − ρ·r from j. With c twice what j's peak is above the cutoff under i's, j cannot matter while
//
//   (D − ρ·r)² − r² ≥ c,   that is, while r ≤ (D² − c) / (D·ρ + √(D² + (ρ² − 1)·c)).
//
// That radius is j's reach from i. A list in order of reach is read only as far as the row's r.

import { range } from "../../../base/math/vector";
import type { Tile } from "../../../wasm/layout";
import { SCREENED_KERNELS } from "../../../wasm/side-modules";
import { treeLength, writeTree } from "./tree";

/** The components that show whether lists would pay. */
const PROBES = 8;
/** A component's rows lie about √d from it, and next to none lie this much further. */
const TAIL = 3;

/** A neighbour is taken in f64, so a longer list would cost more than the bounds on all k. */
function mostNeighbours(k: number): number {
  return Math.min(k >> 3, 128);
}

export function indexLength(k: number, d: number): number {
  return treeLength(k, d) + k * (3 + 2 * mostNeighbours(k));
}

/**
 * The tree, where each component's list starts, and the lists; or undefined if most rows would be outside their radii.
 * A list is the radius within which it is complete, each neighbour's reach and number, and Infinity.
 * `lines` is the diagonal kernel's table and `work` has room for k + d numbers, both in the tile's memory.
 */
export function neighbourIndex(tile: Tile, lines: Float64Array, work: Float64Array): Float64Array | undefined {
  const { instance, k, d, cutoff } = tile;
  const { findReaches } = instance.side(SCREENED_KERNELS);
  const most = mostNeighbours(k);
  const listOf = (own: number): number[] => {
    findReaches(d, k, lines.byteOffset, own, cutoff, work.byteOffset);
    const widest = Math.sqrt(d) + TAIL;
    const near: number[] = [];
    for (let j = 0; j < k; j++) if (work[j] < widest && j !== own) near.push(j);
    near.sort((i, j) => work[i] - work[j]);
    const list = [near.length > most ? work[near[most]] : widest];
    for (const j of near.slice(0, most)) list.push(work[j], j);
    return [...list, Infinity];
  };
  const roomy = range(PROBES).filter((probe) => listOf(Math.floor(((probe + 0.5) * k) / PROBES))[0] > Math.sqrt(d) + 1);
  if (roomy.length <= PROBES / 2) return undefined;

  const lists = range(k).map(listOf);
  let at = treeLength(k, d) + k;
  const index = new Float64Array(lists.reduce((length, list) => length + list.length, at));
  writeTree(k, d, lines, index);
  for (const [j, list] of lists.entries()) {
    index[treeLength(k, d) + j] = at;
    index.set(list, at);
    at += list.length;
  }
  return index;
}
