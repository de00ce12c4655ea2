// A tree guesses a row's component, whose list of neighbours then names all the others that can matter to the row.
// src/families/gaussian/screened/neighbours.ts derives the bound, and describes the tree and the lists.

import { rowBytes } from "../rows";
import { madd, minus, plus, splat, times, total } from "../simd";
import { d, k, lineOf, logJoint, setComponents } from "./exact";

/** The most guesses for one row, and room for the branches that they pass by: each one's margin and its node. */
const GUESSES = 8;
const BRANCHES: usize = memory.data(GUESSES * 40 * 16, 16);

/** Writes to `out` each component's reach from component `own`, or −1 if it has none. `out` has room for k + d numbers. */
export function findReaches(
  dimensions: usize,
  components: usize,
  table: usize,
  own: usize,
  cutoff: f64,
  out: usize,
): void {
  setComponents(dimensions, components, table);
  const line = d * 8;
  const from = lineOf(own) + 8;
  const widths = out + k * 8;
  for (let a: usize = 0; a < line; a += 8) store<f64>(widths + a, 1 / load<f64>(from + line + a));
  for (let j: usize = 0; j < k; j++) {
    const to = lineOf(j) + 8;
    let distances = splat(0);
    let stretches = distances;
    let a: usize = 0;
    for (; a + 16 <= line; a += 16) {
      const offset = minus(v128.load(from + a), v128.load(to + a));
      const factor = v128.load(to + line + a);
      const term = times(times(offset, factor), offset);
      distances = plus(distances, term);
      stretches = madd(term, times(factor, v128.load(widths + a)), stretches);
    }
    let distance = total(distances);
    let stretch = total(stretches);
    if (a < line) {
      const offset = load<f64>(from + a) - load<f64>(to + a);
      const term = offset * load<f64>(to + line + a) * offset;
      distance += term;
      stretch += term * load<f64>(to + line + a) * load<f64>(widths + a);
    }
    // A nat allows for rounding.
    const lead = 2 * max(0, load<f64>(to - 8) - load<f64>(from - 8) - cutoff + 1);
    const squared = -2 * distance;
    const reach = (squared - lead) / (sqrt(-2 * stretch) + sqrt(squared + (stretch / distance - 1) * lead));
    store<f64>(out + 8 * j, reach > 0 && reach < Infinity ? reach : -1);
  }
}

/** How far the row lies on the upper side of a node's plane. */
@inline
function sideOf(row: usize, node: usize): f64 {
  let sum = splat(0);
  let a: usize = 0;
  const end = rowBytes(d);
  for (; a + 32 <= end; a += 32) {
    const first = times(v128.load(row + a), v128.load(node + a, 24));
    sum = plus(sum, madd(v128.load(row + a, 16), v128.load(node + a, 40), first));
  }
  if (a < end) sum = madd(v128.load(row + a), v128.load(node + a, 24), sum);
  return total(sum) - load<f64>(node);
}

/**
 * Writes to `list` the components that can matter to the row, and their log-densities to `exact`. Returns how many
 * there are, or 0 if the row is outside the radius of every component tried.
 */
export function listNeighbours(row: usize, index: usize, list: usize, exact: usize): usize {
  const nodeBytes = rowBytes(d) + 24;
  const starts = index + (k - 1) * nodeBytes;
  let end = BRANCHES;
  for (let guess = 0, next = 0; guess < GUESSES; guess++) {
    for (; next >= 0; end += 16) {
      const node = index + <usize>next * nodeBytes;
      const side = sideOf(row, node);
      const turn = (<usize>(side > 0)) << 3;
      next = <i32>load<f64>(node + turn, 8);
      store<f64>(end, abs(side));
      store<f64>(end, load<f64>(node + 8 - turn, 8), 8);
    }
    const own = <usize>~next;
    const value = logJoint(row, own);
    const radius = sqrt(2 * (load<f64>(lineOf(own)) - value));
    let entry = index + 8 * <usize>load<f64>(starts + 8 * own);
    if (radius < load<f64>(entry)) {
      store<u16>(list, <u16>own);
      store<f64>(exact, value);
      let length: usize = 1;
      for (; load<f64>(entry, 8) <= radius; entry += 16, length++) {
        const j = <usize>load<f64>(entry, 16);
        store<u16>(list + 2 * length, <u16>j);
        store<f64>(exact + 8 * length, logJoint(row, j));
      }
      return length;
    }
    // The turn most likely to have been wrong is the one that was closest.
    let closest = BRANCHES;
    for (let p = BRANCHES; p < end; p += 16) if (load<f64>(p) < load<f64>(closest)) closest = p;
    next = <i32>load<f64>(closest, 8);
    end -= 16;
    v128.store(closest, v128.load(end));
  }
  return 0;
}
