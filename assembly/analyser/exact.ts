// Four rows against one factor analyser, in f64. `z` holds the four, less the mean, interleaved vector by vector.

import { add } from "../rows";
import { broadcast, madd, minus, plus, splat, times, total } from "../simd";
import { d, factors, line, meanOf, rank } from "./table";

const COEFFICIENTS: usize = memory.data(64, 16);

/** Writes the row less component j's mean to `z`, and returns −zᵀ·Ψ⁻¹·z / 2. */
export function centre(row: usize, j: usize, z: usize): f64 {
  const bytes = line;
  let s0 = splat(0);
  let s1 = s0;
  for (let mean = meanOf(j), end = row + bytes; row < end; row += 32, mean += 32, z += 128) {
    const z0 = minus(v128.load(row), v128.load(mean));
    const z1 = minus(v128.load(row, 16), v128.load(mean, 16));
    v128.store(z, z0);
    v128.store(z, z1, 64);
    s0 = madd(times(z0, v128.load(mean + bytes)), z0, s0);
    s1 = madd(times(z1, v128.load(mean + bytes, 16)), z1, s1);
  }
  return total(plus(s0, s1));
}

@inline
function totals(a: v128, b: v128): v128 {
  return plus(v128.shuffle<f64>(a, b, 0, 2), v128.shuffle<f64>(a, b, 1, 3));
}

/** Writes B·z for each of the four to `out`, one after another. */
export function project(z: usize, j: usize, out: usize): void {
  const bytes = line;
  const step = factors * 8;
  for (let b = meanOf(j) + 2 * bytes, last = out + step; out < last; out += 16, b += bytes) {
    let s0 = splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    let t0 = s0;
    let t1 = s0;
    let t2 = s0;
    let t3 = s0;
    let p = z;
    const end = b + bytes;
    do {
      const first = v128.load(b);
      const second = v128.load(b + bytes);
      const z0 = v128.load(p);
      const z1 = v128.load(p, 16);
      const z2 = v128.load(p, 32);
      const z3 = v128.load(p, 48);
      s0 = madd(z0, first, s0);
      t0 = madd(z0, second, t0);
      s1 = madd(z1, first, s1);
      t1 = madd(z1, second, t1);
      s2 = madd(z2, first, s2);
      t2 = madd(z2, second, t2);
      s3 = madd(z3, first, s3);
      t3 = madd(z3, second, t3);
      p += 64;
      b += 16;
    } while (b < end);
    v128.store(out, totals(s0, t0));
    v128.store(out + step, totals(s1, t1));
    v128.store(out + 2 * step, totals(s2, t2));
    v128.store(out + 3 * step, totals(s3, t3));
  }
}

/** Adds both lanes to a pair of sums or, unless `whole`, the first lane to one. */
@inline
function addLanes(whole: bool, sum: usize, v: v128): void {
  if (whole) v128.store(sum, plus(v128.load(sum), v));
  else store<f64>(sum, load<f64>(sum) + f64x2.extract_lane(v, 0));
}

@inline
function addPair(whole: bool, z: usize, r0: v128, r1: v128, r2: v128, r3: v128, first: usize, second: usize): void {
  const t0 = times(v128.load(z), r0);
  const t1 = times(v128.load(z, 16), r1);
  const t2 = times(v128.load(z, 32), r2);
  const t3 = times(v128.load(z, 48), r3);
  addLanes(whole, first, plus(plus(t0, t1), plus(t2, t3)));
  const some = madd(t0, v128.load(z), times(t1, v128.load(z, 16)));
  addLanes(whole, second, plus(some, madd(t2, v128.load(z, 32), times(t3, v128.load(z, 48)))));
}

/** Adds d sums of r·z and d of r·z², for the four responsibilities at `r`. */
export function addMoments(z: usize, r: usize, sums: usize): void {
  const bytes = d * 8;
  const r0 = broadcast(r);
  const r1 = broadcast(r + 8);
  const r2 = broadcast(r + 16);
  const r3 = broadcast(r + 24);
  for (const end = sums + (bytes & ~15); sums < end; sums += 16, z += 64)
    addPair(true, z, r0, r1, r2, r3, sums, sums + bytes);
  if (d & 1) addPair(false, z, r0, r1, r2, r3, sums, sums + bytes);
}

/** Adds combinations of the four rows to one factor's sums or, with `two`, also to the next one's. */
@inline
function addCombinations(two: bool, z: usize, sums: usize): void {
  const bytes = d * 8;
  const a0 = broadcast(COEFFICIENTS);
  const a1 = broadcast(COEFFICIENTS + 16);
  const a2 = broadcast(COEFFICIENTS + 32);
  const a3 = broadcast(COEFFICIENTS + 48);
  const b0 = broadcast(COEFFICIENTS + 8);
  const b1 = broadcast(COEFFICIENTS + 24);
  const b2 = broadcast(COEFFICIENTS + 40);
  const b3 = broadcast(COEFFICIENTS + 56);
  for (const end = sums + (bytes & ~15); sums < end; sums += 16, z += 64) {
    const z0 = v128.load(z);
    const z1 = v128.load(z, 16);
    const z2 = v128.load(z, 32);
    const z3 = v128.load(z, 48);
    addLanes(true, sums, madd(z0, a0, madd(z1, a1, madd(z2, a2, times(z3, a3)))));
    if (two) addLanes(true, sums + bytes, madd(z0, b0, madd(z1, b1, madd(z2, b2, times(z3, b3)))));
  }
  for (let i: usize = 0; d & 1 && i < 64; i += 16) {
    add(sums, load<f64>(z + i) * load<f64>(COEFFICIENTS + i));
    if (two) add(sums + bytes, load<f64>(z + i) * load<f64>(COEFFICIENTS + i, 8));
  }
}

/** Adds r·(B·z)·zᵀ to the rank × d `sums`, given the result of `project`. */
export function addProducts(z: usize, r: usize, projected: usize, sums: usize): void {
  for (let f: usize = 0; f < rank; f += 2, projected += 16, sums += d * 16) {
    // Through memory, or V8 multiplies again in every turn of the loop.
    for (let i: usize = 0; i < 4; i++)
      v128.store(COEFFICIENTS + 16 * i, times(broadcast(r + 8 * i), v128.load(projected + i * factors * 8)));
    if (f + 1 < rank) addCombinations(true, z, sums);
    else addCombinations(false, z, sums);
  }
}
