// Quadrature over one interval, for the families with no closed form. Panels of twelve nodes are laid outwards from the
// interval's highest point, each as long as the density is smooth, until what is left is below rounding.
//
// A family writes its log-densities and statistics at a panel's nodes, and this file keeps the sums. A panel lies at the
// start of the work columns of ends.ts.

import { addTo, COLUMN, madd, minus, plus, splat, times, total } from "../simd";
import { decay } from "./ends";
import { NODE_SPAN } from "./gauss-rule";

/** A panel has its nodes, their weights and their log-densities, and then the statistics. */
export const WEIGHTS: usize = NODE_SPAN;
export const LOGS: usize = 2 * NODE_SPAN;

/** Statistics come in pairs, a column apart. */
@inline
export function statisticAt(panel: usize, index: usize): usize {
  return panel + (3 + (index >> 1)) * NODE_SPAN + (index & 1) * COLUMN;
}

/** Only a density with no digits left would need more. */
export const MOST_PANELS = 500;

const SUMS: usize = memory.data(5 * 8, 16);
/** The log-density at the row's first node. Everything is kept relative to it, since it may underflow. */
let top: f64 = 0;
let mass: f64 = 0;
/** How many nats below `top` the last panel ended. */
let depth: f64 = 0;

export function beginRow(): void {
  for (let p = SUMS; p < SUMS + 40; p += 8) store<f64>(p, 0);
  mass = 0;
  top = 0;
}

export function beginSide(): void {
  depth = 0;
}

/**
 * The length over which twelve nodes reach double precision, from the log-density's slope and curvature and the
 * distance to its nearest singularity. Further down, a panel needs fewer digits.
 */
export function smoothLength(slope: f64, curvature: f64, distance: f64): f64 {
  return (1 + depth / 16) / (abs(slope) / 12 + sqrt(abs(curvature)) / 3 + 1.2 / distance);
}

/** Places a rule's nodes from `from` over a signed `length`. */
export function placeRule(panel: usize, rule: usize, from: f64, length: f64): void {
  const half = splat(length / 2);
  for (let at: usize = 0; at < NODE_SPAN; at += 16) {
    v128.store(panel + at, madd(plus(v128.load(rule + at), splat(1)), half, splat(from)));
    v128.store(panel + at, times(v128.load(rule + at, WEIGHTS), splat(abs(length))), WEIGHTS);
  }
}

/** Adds the panel's first `span` bytes to the row. Returns whether anything beyond its last node could matter. */
export function addPanel(panel: usize, span: usize, statistics: usize): bool {
  if (mass === 0) top = load<f64>(panel, LOGS);
  let density = splat(0);
  let length = density;
  let added = density;
  for (let p = panel; p < panel + span; p += 16) {
    const weight = v128.load(p, WEIGHTS);
    density = decay(minus(v128.load(p, LOGS), splat(top)));
    length = plus(length, weight);
    added = madd(weight, density, added);
    v128.store(p, times(weight, density), WEIGHTS);
  }
  for (let s: usize = 0; s < statistics; s++) {
    let sum = splat(0);
    for (let at: usize = 0; at < span; at += 16)
      sum = madd(v128.load(panel + at, WEIGHTS), v128.load(statisticAt(panel, s) + at), sum);
    addTo(SUMS + s * 8, sum);
  }
  mass += total(added);
  depth = max(0, top - load<f64>(panel + span - 8, LOGS));
  return f64x2.extract_lane(density, 1) * total(length) > 1e-17 * mass;
}

/** Writes the row as `storeRow` of ends.ts does, with `constant` added to its log-densities. */
export function endRow(joint: usize, out: usize, statistics: usize, constant: f64): void {
  store<f64>(joint, top + constant);
  store<f64>(out, mass);
  for (let s: usize = 0; s < statistics; s++)
    store<f64>(out + (s + 1) * COLUMN, mass > 0 ? load<f64>(SUMS + s * 8) / mass : 0);
}
