// Upper bounds on diagonal Gaussians' log-densities, from distances in 16-bit integers.
//
// Each column gets a grid of 15-bit integers that covers all the components. On it, z = (x − μ) / σ is computed in units
// of 1 / PER_SD. Clamping x to the grid, rounding a scale down and a sum's overflow all make a distance shorter. Rounding
// x, μ and their product moves each coordinate by at most 1.5 units. So, for the sum of squares S and any η in (0, 1),
//
//   |z|² ≥ (√S / PER_SD − e)² ≥ (1 − η)·S / PER_SD² − e² / η,   with e = 1.5·√d / PER_SD.
//
// Round components, with one variance for all columns, need no scales: all columns share one grid, and S is in its steps.

import { zeros } from "../../../base/math/vector";
import type { Tile } from "../../../wasm/layout";

const PER_SD = 128;
/** As in assembly/screened/bounds.ts. The difference of two such numbers fits in 16 bits. */
const LARGEST = 16383;
/** The grid reaches this many standard deviations past every mean. */
const REACH = 6;

/** The numbers in a row of d variables, padded to whole vectors. */
export function rowLength(d: number): number {
  return d + (d & 1);
}

export function coarseLength(k: number, d: number): number {
  return 1 + 2 * rowLength(d) + k * (1 + rowLength(d) / 2);
}

/** A row of the columns' centres, and one of their steps per unit. `sds` is k×d. */
function gridFor({ k, d }: Tile, lines: Float64Array, sds: Float64Array, round: boolean): Float64Array[] {
  const [centres, steps] = [zeros(d), zeros(d)];
  let common = Infinity;
  for (let a = 0; a < d; a++) {
    let [low, high] = [Infinity, -Infinity];
    for (let j = 0; j < k; j++) {
      const mean = lines[j * (1 + 2 * d) + 1 + a];
      low = Math.min(low, mean - REACH * sds[j * d + a]);
      high = Math.max(high, mean + REACH * sds[j * d + a]);
    }
    const centre = low / 2 + high / 2;
    centres[a] = centre;
    steps[a] = Math.min(LARGEST / Math.max(high - centre, centre - low), 1e300);
    common = Math.min(common, steps[a]);
  }
  // A finer grid than the narrowest component needs would only make the sums overflow.
  if (round) steps.fill(Math.min(common, PER_SD / sds.reduce((a, b) => Math.min(a, b))));
  return [centres, steps];
}

/**
 * The coarse table, given the diagonal kernel's `lines`. It holds the highest peak of any component; the grid; and
 * per component, in f32, its bound's constant (less that peak) and slope, then for each pair of columns, in 16 bits, the
 * two means and the two scales. A round component has −2·μ, and |μ|² in 32 bits in place of its first scales.
 */
export function coarseTable(tile: Tile, lines: Float64Array, round: boolean): Float64Array {
  const { k, d } = tile;
  const out = new Float64Array(coarseLength(k, d));
  const sds = zeros(k * d);
  let peak = -Infinity;
  for (let j = 0, line = 0; j < k; j++, line += 1 + 2 * d) {
    peak = Math.max(peak, lines[line]);
    for (let a = 0; a < d; a++) sds[j * d + a] = Math.min(Math.sqrt(Math.abs(0.5 / lines[line + 1 + d + a])), 1e150);
  }
  const [centres, steps] = gridFor(tile, lines, sds, round);
  out[0] = peak;
  out.set(centres, 1);
  out.set(steps, 1 + rowLength(d));
  const length = 1 + Math.ceil(d / 2);
  const start = 8 * (1 + 2 * rowLength(d));
  const singles = new Float32Array(out.buffer, start, 2 * k * length);
  const words = new Int32Array(out.buffer, start, 2 * k * length);
  const shorts = new Int16Array(out.buffer, start, 4 * k * length);
  for (let j = 0, line = 0; j < k; j++, line += 1 + 2 * d) {
    const perSd = round ? sds[j * d] * steps[0] : PER_SD;
    const error = (1.5 * Math.sqrt(d)) / perSd;
    // The bound is tightest at the distance where components stop mattering.
    const eta = Math.min(error / Math.sqrt(d + 100), 1);
    // A nat and a millionth allow for the rounding of f32.
    singles[2 * j * length] = (lines[line] - peak + error ** 2 / eta / 2) * (1 - 1e-6) + 1;
    singles[2 * j * length + 1] = (1 - eta) / perSd ** 2 / 2;
    for (let a = 0; a < d; a++) {
      const cell = 4 * (j * length + 1 + (a >> 1)) + (a & 1);
      const mean = Math.round((lines[line + 1 + a] - centres[a]) * steps[a]);
      shorts[cell] = round ? -2 * mean : mean;
      if (round) words[2 * j * length + 3] += mean * mean;
      else shorts[cell + 2] = Math.min(32767, (32768 * PER_SD) / (steps[a] * sds[j * d + a]));
    }
  }
  return out;
}
