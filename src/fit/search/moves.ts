// Split-and-merge moves (after Ueda, Nakano, Ghahramani and Hinton 2000). EM cannot carry a component across empty
// space. A move frees one where it is needed least, by a merge, and uses it where it is needed most, in a split.
//
// Each is tried on the rows of the components concerned alone, so trying them all costs about one short fit.

import type { Random } from "../../base/math/random";
import { copyOf, copyRange, indexOfLeast, range, sum, zeros } from "../../base/math/vector";
import { createModel, type Model, pickComponents } from "../../contract/model";
import { pickBatch } from "../../data/rows";
import type { Responsibilities } from "../../pass/dataset";
import { kMeans, type Points } from "../../wasm/kmeans";
import { CUTS, type CutName, core } from "./cuts";
import { type Features, type Members, pickPoints } from "./features";
import { type RaceRules, SCORE_ONLY, Workbench } from "./workbench";

/** Some components, and what would take their place. Plain data. */
export interface Edit {
  readonly removed: readonly number[];
  /** With weights that sum to 1. */
  readonly added: Model;
  /** The change in the log marginal likelihood. */
  readonly gain: number;
  /** For a split: the weight that its component had. */
  readonly weight?: number;
}

export interface Trial {
  readonly edit: Edit | undefined;
  readonly cost: number;
}

/** Cutting off more of a component's tails would make it look as if it needed two. */
const LEAST_RESPONSIBILITY = 0.005;
/** Where components overlap, most of each one's rows have less than this. In a large sample, one stands for several. */
const THIN = 0.4;
const LEAST_THINNED_ROWS = 1000;
/** About what a component shares with neighbours four standard deviations away. */
const MOST_SHARED = 0.1;
/** Of the k² pairs, only the cheapest are ranked: this many for each component. */
const MOST_PARTNERS = 32;
const SPLIT_RULES = { tolerance: 0.5, maxIterations: 3 };

/** The model with the edits made. Each component added takes the place of one removed, while there are any. */
export function edited(model: Model, edits: readonly Edit[]): Model {
  const sources = range(model.k).map((j): [from: Model, j: number, weight: number] | undefined => [
    model,
    j,
    model.weights[j],
  ]);
  for (const { removed, added } of edits) {
    const total = removed.reduce((weight, j) => weight + model.weights[j], 0);
    for (const j of removed) sources[j] = undefined;
    for (let c = 0; c < added.k; c++) sources[removed[c] ?? sources.length] = [added, c, total * added.weights[c]];
  }
  const kept = sources.filter((source) => source !== undefined);
  const size = model.values.length / model.k;
  const result = createModel(kept.length, model.d, zeros(kept.length * size), zeros(kept.length));
  kept.forEach(([from, j, weight], to) => {
    result.weights[to] = weight;
    copyRange(from.values, j * size, size, result.values, to * size);
  });
  return result;
}

export function byGain(a: Edit, b: Edit): number {
  return b.gain - a.gain;
}

/** Pairs each split with a merge elsewhere that loses less than it gains. Both lists are best first. */
export function bestMoves(splits: readonly Edit[], merges: readonly Edit[]): Edit[] {
  const moves: Edit[] = [];
  for (const split of splits) {
    const [merge] = untouched(merges, [...moves, split]);
    if (split.gain + merge?.gain > 0 && untouched([split], moves).length > 0) moves.push(split, merge);
  }
  // A cluster may hide in one of the very pair that has a component to spare. The split then takes the place of both.
  const [{ removed, gain: loss }] = merges;
  const inPair = splits.find((split) => removed.includes(split.removed[0]));
  // That wins back some of what the merge loses, so it is worth a try even where it seems to fall short.
  const bar = moves.length === 0 ? Math.min(0, -loss) : moves.reduce((total, { gain }) => total + gain, -loss);
  return inPair && inPair.gain > bar ? [{ ...inPair, removed }] : moves;
}

/** The edits whose components the edits `made` leave alone. */
export function untouched(edits: readonly Edit[], made: readonly Edit[]): Edit[] {
  const touched = new Set(made.flatMap(({ removed }) => removed));
  return edits.filter(({ removed }) => !removed.some((j) => touched.has(j)));
}

/** The edits that can be made together, best first: no component is in two of them. */
export function compatible(edits: Edit[]): Edit[] {
  const touched = new Set<number>();
  return edits
    .sort(byGain)
    .filter(({ removed }) => !removed.some((j) => touched.has(j)) && removed.map((j) => touched.add(j)));
}

/** How a fit divides a workbench's rows, and the edits that can be tried from there. */
export class Allocation {
  readonly model: Model;
  readonly logDensities: Float64Array;
  readonly members: Members[];
  /** The share of the components that have much of their rows in common with others. */
  readonly overlapping: number;
  private readonly bench: Workbench;
  private readonly points: Points;
  private readonly features: Features;
  private pointsOf: ReturnType<Features["besideOthers"]> | undefined;

  constructor(bench: Workbench, features: Features, model: Model) {
    this.bench = bench;
    this.model = model;
    this.features = features;
    this.points = features.in(bench.study.emission.starts.unitDependent ? "raw" : "standard");
    this.members = range(model.k).map(() => ({ rows: [], responsibilities: [] }));
    const { weights } = bench.sample;
    const thin = weights.length < LEAST_THINNED_ROWS ? 0 : THIN;
    const [owed, shared] = [zeros(model.k).fill(thin / 2), zeros(model.k)];
    this.logDensities = bench.visitResponsibilities(model, LEAST_RESPONSIBILITY, (j, row, own) => {
      shared[j] += weights[row] * own * (1 - own - MOST_SHARED);
      if (own < thin) {
        owed[j] += own;
        if (owed[j] < thin) return;
        owed[j] -= thin;
      }
      this.members[j].rows.push(row);
      this.members[j].responsibilities.push(Math.max(own, thin));
    });
    this.overlapping = shared.filter((excess) => excess > 0).length / model.k;
  }

  private isExtra(j: number): boolean {
    return Boolean(this.bench.study.emission.extras?.kindOf(this.model, j));
  }

  /** The component that has most of the least likely row. */
  get ownerOfWorstRow(): number {
    const worst = indexOfLeast(this.logDensities);
    const parts = this.members.map(({ rows, responsibilities }) => responsibilities[rows.indexOf(worst)] ?? 0);
    return parts.indexOf(Math.max(...parts));
  }

  /** Pairs of components, those that promise to lose least by merging first. No component is in two of them. */
  closestPairs(count: number, random?: Random): [number, number][] {
    const { k, weights: shares } = this.model;
    const { values, weights, d } = this.points;
    const [overlaps, centres, own] = [zeros(k * k), zeros(k * d), zeros(weights.length)];
    const total = sum(weights);
    this.members.forEach(({ rows, responsibilities }, j) => {
      for (let m = 0; m < rows.length; m++) own[rows[m]] = (weights[rows[m]] * responsibilities[m]) / total;
      for (let i = 0; i < j; i++) {
        const other = this.members[i];
        let overlap = 0;
        for (let m = 0; m < other.rows.length; m++) overlap += own[other.rows[m]] * other.responsibilities[m];
        overlaps[j * k + i] = overlap;
      }
      for (const row of rows) own[row] = 0;
    });
    // Column by column, so that each stays in the cache for all the components.
    for (let a = 0, at = 0; a < d; a++, at += weights.length) {
      this.members.forEach(({ rows, responsibilities }, j) => {
        let centre = 0;
        for (let m = 0; m < rows.length; m++) centre += weights[rows[m]] * responsibilities[m] * values[at + rows[m]];
        centres[j * d + a] = centre / total / shares[j];
      });
    }
    const costs = zeros(k * k).fill(Infinity);
    for (let j = 1; j < k; j++) {
      for (let i = 0; i < j; i++) {
        if (this.isExtra(i) || this.isExtra(j)) continue;
        let distance = 0;
        for (let a = 0; a < d; a++) distance += (centres[i * d + a] - centres[j * d + a]) ** 2;
        const lighter = Math.min(shares[i], shares[j]);
        // Overlap decides where there is any; size and distance order the pairs that are apart.
        const cost = (lighter * Math.sqrt(distance)) / (0.01 + (2 * overlaps[j * k + i]) / lighter) || 0;
        costs[j * k + i] = random ? Math.sqrt(cost) * random() : cost;
      }
    }
    const pairs: [number, number][] = [];
    const taken = new Set<number>();
    const dearest = Math.min(copyOf(costs).sort()[Math.min(k, MOST_PARTNERS) * k - 1], Number.MAX_VALUE);
    const ranked: number[] = [];
    for (let cell = 0; cell < costs.length; cell++) if (costs[cell] <= dearest) ranked.push(cell);
    for (const cell of ranked.sort((a, b) => costs[a] - costs[b])) {
      const [i, j] = [cell % k, Math.floor(cell / k)];
      if (pairs.length === count) break;
      if (taken.has(i) || taken.has(j)) continue;
      taken.add(i).add(j);
      pairs.push([i, j]);
    }
    return pairs;
  }

  /** Component j as two, by a cut, or as any number, by k-means. Unless `scored`, the gain is left at 0 to save time. */
  split(j: number, cut: CutName | number, random: Random, scored = true): Trial {
    const { rows, responsibilities } = this.members[j];
    const pieces = typeof cut === "number" ? cut : 2;
    // An extra of `combine` stays, and gives up a dense patch of its rows to a new main component.
    const main = this.isExtra(j) ? range(this.model.k).find((i) => !this.isExtra(i)) : undefined;
    if (main !== undefined) cut = "peak";
    if (rows.length < pieces || (main !== undefined && pieces > 2)) return { edit: undefined, cost: 0 };
    return this.onRows(rows, responsibilities, (part) => {
      const logDensities = zeros(rows.length).map((_, i) => this.logDensities[rows[i]]);
      const all = this.pointsToCut(j, part.sample.weights, pieces);
      const points = part.study.emission.starts.heavyTailed ? core(all, logDensities) : all;
      const labels =
        typeof cut === "number" ? kMeans(points, cut, 3, 6, random) : CUTS[cut](points, logDensities, random);
      const near = pickComponents(this.model, main === undefined ? range(pieces).fill(j) : [j, main]);
      return this.compare(part, [j], zeros(rows.length), labels, near, scored && SPLIT_RULES);
    });
  }

  private pointsToCut(j: number, weights: Float64Array, pieces: number): Points {
    // Many pieces are for a pattern that the other components may share, and which their spread would therefore hide.
    if (pieces > 2 || this.bench.study.emission.starts.unitDependent)
      return pickPoints(this.points, this.members[j].rows, weights);
    this.pointsOf ??= this.features.besideOthers(this.members);
    return this.pointsOf(j, weights);
  }

  /** Two components as one. */
  merge(pair: readonly [number, number], scored = true): Trial {
    const [first, second] = pair.map((j) => this.members[j]);
    const [rows, both, shares]: number[][] = [[], [], []];
    // Each one's rows are in order.
    for (let a = 0, b = 0; a + b < first.rows.length + second.rows.length; ) {
      const row = Math.min(
        a < first.rows.length ? first.rows[a] : Infinity,
        b < second.rows.length ? second.rows[b] : Infinity,
      );
      const own = first.rows[a] === row ? first.responsibilities[a++] : 0;
      const total = own + (second.rows[b] === row ? second.responsibilities[b++] : 0);
      rows.push(row);
      both.push(total);
      shares.push(own / total);
    }
    const heavier = this.model.weights[pair[0]] >= this.model.weights[pair[1]] ? pair[0] : pair[1];
    const near = pickComponents(this.model, [heavier]);
    if (rows.length === 0)
      return { edit: { removed: pair, added: { ...near, weights: zeros(1).fill(1) }, gain: 0 }, cost: 0 };
    const before = new Float64Array(shares);
    return this.onRows(rows, both, (part) =>
      this.compare(
        part,
        pair,
        [before, before.map((share) => 1 - share)],
        zeros(rows.length),
        near,
        scored && SCORE_ONLY,
      ),
    );
  }

  private onRows(
    rows: readonly number[],
    responsibilities: ArrayLike<number>,
    attempt: (part: Workbench) => Trial,
  ): Trial {
    const { study, sample, plain, isGrid } = this.bench;
    const batch = pickBatch(sample, study.d, rows);
    for (let i = 0; i < rows.length; i++) batch.weights[i] *= responsibilities[i];
    const part = new Workbench(study, batch, plain.unit, isGrid);
    try {
      return attempt(part);
    } finally {
      part.release();
    }
  }

  /** Fits the part's rows as they are divided now and as they would be, and compares the two. */
  private compare(
    part: Workbench,
    removed: readonly number[],
    before: Responsibilities,
    after: Responsibilities,
    near: Model,
    rules: RaceRules | false,
  ): Trial {
    const { shrunk } = part;
    const added = part.estimate(shrunk, after, near);
    if (!rules) return { edit: added && { removed, added, gain: 0 }, cost: 6 * part.iterationCost(near.k) };
    const now = part.race(shrunk, part.estimate(shrunk, before, pickComponents(this.model, removed)), SCORE_ONLY);
    const { candidate, cost } = part.race(shrunk, added, rules);
    const gain = (candidate?.score ?? -Infinity) - (now.candidate?.score ?? Infinity);
    return { edit: candidate && { removed, added: candidate.model, gain }, cost: now.cost + cost };
  }
}
