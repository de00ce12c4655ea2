// Anderson acceleration with a trust region.
//
// EM follows the flow θ' = f(θ), where f is the plain step. Differences between recent points estimate f's Jacobian J
// on the space they span, and an implicit Euler step, (I/τ − J)·s = f, then covers about τ plain steps at once.
// A large τ is Newton's method. A modest one keeps to EM's own path, and so runs away from saddles, not into them.

import { packLower, solveCholesky, triangle } from "../base/math/cholesky";
import { zeros } from "../base/math/vector";
import { cholesky } from "../wasm/cholesky";
import { innerProducts } from "../wasm/products";

const MEMORY = 8;
const FIRST_RADIUS = 16;
const LEAST_RADIUS = 2;
const MOST_RADIUS = 1e9;
/** Keeps nearly parallel differences from amplifying rounding and curvature. */
const RIDGE = 1e-10;
/** Older differences describe the likelihood somewhere else, so their ridge grows with the square of their age. */
const STALENESS = 1e-3;
/** What the differences do not explain is slow more often than fast, so it gets a double plain step. */
const OVERRELAXATION = 2;

export interface Proposal {
  readonly point: Float64Array;
  /** The proposed step's length, in plain steps. */
  readonly amplification: number;
}

export class Accelerator {
  /** Differences in θ and in f, oldest first. */
  private readonly moves: Float64Array[] = [];
  private readonly changes: Float64Array[] = [];
  /** τ. */
  private trustRadius = FIRST_RADIUS;
  private columns: Float64Array | undefined;

  /** Learns from two points and their plain updates. */
  record(from: Float64Array, fromUpdate: Float64Array, to: Float64Array, toUpdate: Float64Array): void {
    const { length } = from;
    const full = this.moves.length >= Math.min(MEMORY, length);
    const move = full ? (this.moves.shift() as Float64Array) : zeros(length);
    const change = full ? (this.changes.shift() as Float64Array) : zeros(length);
    for (let i = 0; i < length; i++) {
      move[i] = to[i] - from[i];
      change[i] = toUpdate[i] - fromUpdate[i] - move[i];
    }
    this.moves.push(move);
    this.changes.push(change);
  }

  succeeded(): void {
    this.trustRadius = Math.min(MOST_RADIUS, this.trustRadius * 3);
  }

  /** After a proposal that was infeasible or lowered the likelihood. */
  failed({ amplification }: Proposal): void {
    this.trustRadius = Math.max(LEAST_RADIUS, Math.min(this.trustRadius, 2 * amplification) / 3);
  }

  /** A point to try in place of `update`, the plain update of `point`. `scales` make the coordinates comparable. */
  propose(point: Float64Array, update: Float64Array, scales: Float64Array): Proposal | undefined {
    if (this.moves.length === 0) return undefined;
    const { length } = point;
    const proposed = zeros(length);
    for (let attempt = 0; attempt < 4; attempt++) {
      const mix = this.solve(point, update, scales);
      if (mix === undefined) return undefined;
      for (let i = 0; i < length; i++) proposed[i] = point[i] + OVERRELAXATION * (update[i] - point[i]);
      for (let m = 0; m < mix.length; m++) {
        const move = this.moves[m];
        const change = this.changes[m];
        const amount = mix[m];
        for (let i = 0; i < length; i++) proposed[i] -= amount * (move[i] + OVERRELAXATION * change[i]);
      }
      let along = 0;
      let plain = 0;
      let taken = 0;
      for (let i = 0; i < length; i++) {
        const step = (update[i] - point[i]) * scales[i];
        const extrapolated = (proposed[i] - point[i]) * scales[i];
        along += step * extrapolated;
        plain += step * step;
        taken += extrapolated * extrapolated;
      }
      const proposal = { point: proposed, amplification: Math.sqrt(taken / plain) };
      if (along > 0 && Number.isFinite(proposal.amplification)) return proposal;
      // A step against the flow has passed the pole of an unstable direction.
      if (this.trustRadius === LEAST_RADIUS || !(plain > 0)) break;
      this.failed(proposal);
    }
    return undefined;
  }

  /** The least-squares γ of (changes − moves / τ)·γ = f. */
  private solve(point: Float64Array, update: Float64Array, scales: Float64Array): Float64Array | undefined {
    const { length } = point;
    const count = this.moves.length;
    // The last row is f.
    this.columns ??= zeros((Math.min(MEMORY, length) + 1) * length);
    const { columns } = this;
    const damping = 1 / this.trustRadius;
    for (let m = 0; m < count; m++) {
      const move = this.moves[m];
      const change = this.changes[m];
      for (let i = 0, own = m * length; i < length; i++) columns[own + i] = (change[i] - damping * move[i]) * scales[i];
    }
    for (let i = 0; i < length; i++) columns[count * length + i] = (update[i] - point[i]) * scales[i];
    const products = innerProducts(
      columns.subarray(0, (count + 1) * length),
      columns.subarray(0, count * length),
      length,
    );
    const [gram, mix] = [packLower(products.subarray(0, count * count)), products.subarray(count * count)];
    for (let m = 0; m < count; m++) {
      const diagonal = triangle(m) + m;
      gram[diagonal] = gram[diagonal] * (1 + RIDGE + STALENESS * (count - 1 - m) ** 2) + Number.MIN_VALUE;
    }
    if (!cholesky(gram, 0, count, gram, 0)) return undefined;
    solveCholesky(gram, count, mix);
    return mix;
  }
}
