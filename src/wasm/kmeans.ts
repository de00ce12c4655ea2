import { packLower, unpackLower } from "../base/math/cholesky";
import type { Random } from "../base/math/random";
import { copyOf, sum, zeros } from "../base/math/vector";
import { cholesky } from "./cholesky";
import { Instance, type Precision } from "./instance";
import { aligned, areFewAndLong, COLUMN, PANEL } from "./layout";
import { innerProducts, transposed } from "./products";

/** Weighted points, column-major: column a starts at `values[a · weights.length]`. */
export interface Points {
  readonly values: Float64Array;
  readonly weights: Float64Array;
  readonly d: number;
}

export interface Clustering {
  readonly labels: Float64Array;
  /** Unless there were no rounds: per group, the weighted sum of each coordinate, and then of 1. */
  readonly sums: Float64Array;
}

/** Below this many products for one round, f32 saves less than it costs a first fit to compile its kernels. */
const LEAST_FOR_F32 = 2000;

/** Runs assembly/kmeans.ts, which describes the regions. Undefined if the precision is too coarse for the points. */
function labelsIn(
  precision: Precision,
  { values, weights, d }: Points,
  k: number,
  trials: number,
  rounds: number,
  draws: Float64Array,
): Clustering | undefined {
  const rows = weights.length;
  const instance = Instance.acquire(precision);
  try {
    const { kernels, width } = instance;
    const stride = COLUMN / width;
    const tileBytes = (d + 1 + trials) * COLUMN;
    const length = aligned(rows * width);
    const tiles = aligned(instance.base);
    const joint = tiles + Math.ceil(rows / stride) * tileBytes;
    const columns = joint + (k + 2) * COLUMN;
    const sums = columns + 4 * length;
    const uniforms = sums + (k + 1) * (d + 1) * 8;
    const lines = uniforms + draws.length * 8;
    instance.reserve(lines + (k + trials) * (2 * d + 1) * width);
    const { f64, real } = instance;

    for (let first = 0, tile = tiles / width; first < rows; first += stride, tile += tileBytes / width) {
      const count = Math.min(stride, rows - first);
      for (let a = 0, to = tile; a < d; a++, to += stride) {
        real.set(values.subarray(a * rows + first, a * rows + first + count), to);
        for (let i = count; (i * width) % PANEL > 0; i++) real[to + i] = 0;
      }
    }
    const labels = zeros(rows);
    const share = 1 / sum(weights);
    for (let i = 0; i < rows; i++) labels[i] = weights[i] * share;
    f64.fill(0, columns / 8, uniforms / 8);
    real.set(labels, columns / width);
    f64.set(draws, uniforms / 8);
    if (!kernels.kMeans(tiles, length, d, k, trials, rounds, columns, uniforms, sums, lines, joint)) return undefined;
    labels.set(real.subarray((columns + length) / width, (columns + length) / width + rows));
    return { labels, sums: copyOf(f64, sums / 8, k * (d + 1)) };
  } finally {
    instance.release();
  }
}

/** The points with the same distances, in as many coordinates as there are points: the Cholesky factor of their Gram matrix. */
function inOwnSpan({ values, weights, d }: Points): Points {
  const n = weights.length;
  // About the first point, since a far origin would cancel the digits of the distances.
  const rows = transposed(values, n);
  for (let i = rows.length - 1; i >= 0; i--) rows[i] -= rows[i % d];
  const lower = packLower(innerProducts(rows, rows, d));
  // A point that the earlier ones span gets a coordinate of its own that is too small to matter.
  cholesky(lower, 0, n, lower, 0, (_, pivot, length) => Math.max(pivot, 1e-12 * length, 1e-300));
  return { values: transposed(unpackLower(lower, n), n), weights, d: n };
}

/** k-means++ with `trials` draws for each centre, and at most `rounds` of Lloyd's algorithm. */
export function clustering(points: Points, k: number, trials: number, rounds: number, random: Random): Clustering {
  if (areFewAndLong(points.weights.length, points.d)) return clustering(inOwnSpan(points), k, trials, rounds, random);
  const draws = zeros(k * trials);
  for (let i = 0; i < draws.length; i++) draws[i] = random();
  const quick = points.values.length * k >= LEAST_FOR_F32 && labelsIn("f32", points, k, trials, rounds, draws);
  return quick || (labelsIn("f64", points, k, trials, rounds, draws) as Clustering);
}

/** Each point's label in that clustering. */
export function kMeans(...problem: Parameters<typeof clustering>): Float64Array {
  return clustering(...problem).labels;
}
