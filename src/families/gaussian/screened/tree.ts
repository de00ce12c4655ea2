// A binary tree of planes between diagonal Gaussians' means. It only guesses, so a poor plane costs time and nothing else.

import { dot, indexOfLeast, range, zeros } from "../../../base/math/vector";
import { rowLength } from "./coarse";

/** Rounds of 2-means that turn a plane towards a gap. */
const TURNS = 3;

export function treeLength(k: number, d: number): number {
  return (k - 1) * (3 + rowLength(d));
}

/**
 * Writes k − 1 nodes, the root first, given the diagonal kernel's `lines`. A node is a threshold, its lower and upper
 * children, and the plane's normal in standard deviations. A child is a node's number, or ~j for component j.
 */
export function writeTree(k: number, d: number, lines: Float64Array, out: Float64Array): void {
  const meanAt = (j: number): number => j * (1 + 2 * d) + 1;
  const precisions = zeros(d);
  for (let j = 0; j < k; j++) for (let a = 0; a < d; a++) precisions[a] -= (2 * lines[meanAt(j) + d + a]) / k;
  const [places, normal] = [zeros(k), zeros(d)];

  /** Points the normal from the mean of the members before `cut` to that of the others, and sorts them along it. */
  const turn = (members: number[], cut: number): void => {
    normal.fill(0);
    for (let m = 0; m < members.length; m++) {
      const share = m < cut ? -1 / cut : 1 / (members.length - cut);
      for (let a = 0, at = meanAt(members[m]); a < d; a++) normal[a] += share * lines[at + a];
    }
    let squares = 0;
    for (let a = 0; a < d; a++) squares += precisions[a] * normal[a] ** 2;
    for (let a = 0, scale = 1 / Math.sqrt(squares); a < d; a++) normal[a] = normal[a] * precisions[a] * scale || 0;
    for (const j of members) places[j] = dot(normal, lines, meanAt(j));
    members.sort((i, j) => places[i] - places[j]);
  };
  /** The widest gap that leaves each side a quarter of the members, so that no path is longer than 40 nodes. */
  const widestGap = (members: number[]): number => {
    const least = Math.ceil(members.length / 4);
    const cuts = range(members.length + 1 - 2 * least);
    return least + indexOfLeast(cuts.map((m) => places[members[least + m - 1]] - places[members[least + m]]));
  };

  let nodes = 0;
  const grow = (members: number[]): number => {
    if (members.length === 1) return ~members[0];
    const node = nodes++;
    const at = node * (3 + rowLength(d));
    let cut = members.length >> 1;
    for (let round = 0; round < Math.min(TURNS, members.length - 1); round++) {
      turn(members, cut);
      cut = widestGap(members);
    }
    out[at] = (places[members[cut - 1]] + places[members[cut]]) / 2;
    out.set(normal, at + 3);
    out[at + 1] = grow(members.slice(0, cut));
    out[at + 2] = grow(members.slice(cut));
    return node;
  };
  grow(range(k));
}
