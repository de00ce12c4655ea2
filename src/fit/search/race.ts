// The race among starts with k components, on one workbench.

import { MixtureError } from "../../base/errors";
import { type Random, seededRandom } from "../../base/math/random";
import { indexOfLeast, range } from "../../base/math/vector";
import { freeParameters } from "../../contract/latent";
import { type Model, pickComponents } from "../../contract/model";
import type { Batch } from "../../data/rows";
import { type Program, runAll } from "../../em/queries";
import type { Scoring } from "../criterion";
import { MANY_COMPONENTS } from "../sample";
import { CUTS, type CutName } from "./cuts";
import { Features } from "./features";
import { Allocation, bestMoves, byGain, type Edit, edited, type Trial, untouched } from "./moves";
import { freshLabels, partitionKey } from "./starts";
import type { Candidate, Workbench } from "./workbench";

/** Nanoseconds, as `iterationCost` counts them, that a search has left for the work that is optional. */
export interface Budget {
  left: number;
}

/** Starts are raced this many at a time, whatever the number of threads, so that the result is always the same. */
const BATCH = 2;
/** The starts that differ in kind. Any further ones differ only by chance. */
const FIRST_STARTS = 4;
const SHRUNK_ITERATIONS = 5;
const PLAIN_ITERATIONS = 60;
/** Nats per row of an average component. If every merge loses more, each component is needed where it is. */
const NEEDED = 0.25;
/** A component whose weight has changed by less than this share would split as it did before. */
const UNCHANGED = 0.1;
const MANY_PIECES = [4, 8, 16];
const CUT_NAMES = /* @__PURE__ */ Object.keys(CUTS) as CutName[];

function bestFirst(trials: readonly Trial[]): Edit[] {
  return trials.flatMap(({ edit }) => edit ?? []).sort(byGain);
}

export class Race {
  readonly bench: Workbench;
  readonly features: Features;
  readonly scoring: Scoring;
  readonly k: number;
  /** The different optima found, best first. */
  readonly optima: Candidate[] = [];
  /** Set by `improve` if some component is not clearly needed where it is. */
  inDoubt = false;
  /** Says whether a new leader may be taken. */
  admits: (candidate: Candidate) => boolean = () => true;
  private readonly budget: Budget;
  /** Shared by the races for one k, so that no start is made twice. */
  private readonly counts: { starts: number; fresh: number };
  private readonly partitions = new Set<number>();
  /** Starts since the best score last rose. */
  private fruitless = 0;

  constructor(bench: Workbench, scoring: Scoring, k: number, budget: Budget, earlier?: Race) {
    this.bench = bench;
    this.features = earlier?.bench === bench ? earlier.features : new Features(bench.sample, bench.study);
    this.scoring = scoring;
    this.k = k;
    this.budget = budget;
    this.counts = earlier?.k === k ? earlier.counts : { starts: 0, fresh: 0 };
  }

  get leader(): Candidate {
    if (this.optima.length > 0) return this.optima[0];
    throw new MixtureError(
      "fit-failed",
      `No start gave a finite likelihood with k = ${this.k}. Try a smaller k, or rescale the data.`,
    );
  }

  /** Whether several starts have been made, and all have led to the leader. */
  private get isUnanimous(): boolean {
    return this.counts.fresh > 1 && this.optima.length === 1;
  }

  /** Scores closer than this are the same optimum, or differ by less than the race can tell. */
  private get margin(): number {
    return this.scoring.constraints.shrinking
      ? 0.2 + freeParameters(this.scoring, this.k, this.bench.study.d) / 500
      : 0.02;
  }

  allocate(model: Model): Allocation {
    this.budget.left -= 2 * this.bench.iterationCost(model.k);
    return new Allocation(this.bench, this.features, model);
  }

  /** Runs independent pieces of work, on threads if there are any. Each gets a number and random draws of its own. */
  *share<Result extends { readonly cost: number }>(
    tasks: readonly ((random: Random, start: number) => Result)[],
  ): Program<Result[]> {
    const results = yield* runAll(
      tasks.map((task) => {
        const start = this.counts.starts++;
        return () => task(seededRandom(this.bench.study.settings.seed, (this.k << 19) + start), start);
      }),
    );
    for (const { cost } of results) this.budget.left -= cost;
    return results;
  }

  /** Races starts against the leader. Returns true if one of them takes the lead. */
  private *enter(starts: readonly ((random: Random) => Model | undefined)[]): Program<boolean> {
    const { bench, scoring, optima, margin } = this;
    const bar = optima[0]?.score ?? -Infinity;
    const rules = {
      tolerance: margin / 4,
      maxIterations: scoring.constraints.shrinking ? SHRUNK_ITERATIONS : PLAIN_ITERATIONS,
      bar,
    };
    const outcomes = yield* this.share(
      starts.map((make) => (random, start) => bench.race(scoring, make(random), { ...rules, start })),
    );
    for (const { candidate } of outcomes) {
      this.fruitless++;
      if (candidate === undefined) continue;
      const same = optima.findIndex(({ score }) => Math.abs(score - candidate.score) <= margin / 2);
      if (same < 0 && candidate.score > (optima[0]?.score ?? -Infinity) && !this.admits(candidate)) continue;
      if (same < 0) optima.push(candidate);
      else if (candidate.score > optima[same].score) optima[same] = candidate;
      optima.sort((a, b) => b.score - a.score);
    }
    const improved = optima[0]?.score > bar + margin;
    if (improved) this.fruitless = 0;
    return improved;
  }

  /** Races models from another race, or pieced together. */
  adopt(models: readonly Model[]): Program<boolean> {
    return this.enter(models.map((model) => () => this.bench.adopt(this.scoring, model)));
  }

  /** Races `count` fresh partitions. */
  *fresh(count: number): Program<void> {
    const { bench, features, scoring, k, partitions, counts } = this;
    const { study, sample } = bench;
    const { extras } = study.emission;
    const cost = 20_000 + sample.weights.length * k * (8 + 2 * study.d);
    const made = yield* this.share(
      range(count).map(() => {
        const index = counts.fresh++;
        return (random) => {
          const partition = (rows: Batch, groups: number): Float64Array =>
            freshLabels(rows === sample ? features : new Features(rows, study), study, groups, index, random);
          return { labels: extras?.labels(sample, k, index, random, partition) ?? partition(sample, k), cost };
        };
      }),
    );
    const novel = made.filter(({ labels }) => partitions.size < partitions.add(partitionKey(labels)).size);
    this.fruitless += count - novel.length;
    yield* this.enter(
      novel.map(({ labels }) => () => {
        const near = pickComponents(study.cover, range(k).fill(0));
        extras?.cover(study.constraints.profile, near);
        return bench.estimate(scoring, labels, near);
      }),
    );
  }

  /** The first starts: as many as asked for, or else those of each kind that the budget allows, until they agree. */
  *begin(evenIfAgreed = false): Program<void> {
    const { starts } = this.bench.study.settings;
    const { budget, counts } = this;
    if (starts !== undefined) {
      while (counts.fresh < starts) yield* this.fresh(Math.min(BATCH, starts - counts.fresh));
      return;
    }
    const before = budget.left;
    yield* this.fresh(1);
    const each = before - budget.left;
    // Among very many components every start is wrong somewhere, so the budget is better spent on moves.
    const wantsMore = (): boolean =>
      this.optima.length === 0 ||
      (budget.left > each && (evenIfAgreed || !this.isUnanimous) && this.k <= MANY_COMPONENTS);
    while (counts.fresh < FIRST_STARTS && wantsMore()) yield* this.fresh(1);
  }

  /**
   * Trial splits, best first: every component in halves, the outliers of one, and a peak in the heaviest of `spare`.
   * Of the `known` splits, those of components that have hardly changed since are kept.
   */
  *splits(allocation: Allocation, known: readonly Edit[] = [], spare?: readonly number[]): Program<Edit[]> {
    const { k, weights } = allocation.model;
    const kept = known.filter(({ removed: [j], weight }) => Math.abs(weights[j] / (weight as number) - 1) < UNCHANGED);
    const wanted = range(k).filter((j) => !kept.some(({ removed }) => removed[0] === j));
    const trials = wanted.map((j): [number, CutName] => [j, "halves"]);
    const [owner, peaked] = [allocation.ownerOfWorstRow, spare ?? wanted];
    if (wanted.includes(owner)) trials.push([owner, "outliers"]);
    if (peaked.length > 0) trials.push([peaked[indexOfLeast(peaked.map((j) => -weights[j]))], "peak"]);
    const made = yield* this.share(
      trials.map(
        ([j, own]) =>
          (random: Random) =>
            allocation.split(j, own, random),
      ),
    );
    return bestFirst(made)
      .map((edit): Edit => ({ ...edit, weight: weights[edit.removed[0]] }))
      .concat(kept)
      .sort(byGain);
  }

  /** Whether the largest component would be better as many. A row of even clusters looks flat until each has a piece. */
  *hidesMany(allocation: Allocation): Program<boolean> {
    const { weights, d } = allocation.model;
    const j = weights.indexOf(Math.max(...weights));
    const counts = MANY_PIECES.filter((pieces) => pieces * (d + 2) <= weights[j] * this.scoring.rows);
    const trials = yield* this.share(counts.map((pieces) => (random: Random) => allocation.split(j, pieces, random)));
    return bestFirst(trials)[0]?.gain > 0;
  }

  /** Trial merges, best first. */
  *merges(allocation: Allocation, pairs: readonly [number, number][]): Program<Edit[]> {
    return bestFirst(yield* this.share(pairs.map((pair) => () => allocation.merge(pair))));
  }

  /** Makes at once every split that gains more than a merge elsewhere loses, until there is none or the budget is spent. */
  *improve(): Program<void> {
    const { k, budget, bench } = this;
    // Two heavy-tailed components can share two clusters, as their cores and their tails, and still lose much by merging.
    const needed = bench.study.emission.starts.heavyTailed ? Infinity : (NEEDED * this.scoring.rows) / k;
    let known: Edit[] = [];
    while (budget.left > 5 * bench.iterationCost(k) && this.optima.length > 0) {
      const allocation = this.allocate(this.leader.model);
      const pairs = allocation.closestPairs(k);
      const merges = yield* this.merges(allocation, pairs.splice(0, 2));
      // A pair that is no better than one component means that a component is spare, so a cluster is still hidden.
      this.inDoubt = merges[0]?.gain > -this.margin;
      if (!(merges[0]?.gain > -needed)) return;
      const splits = yield* this.splits(allocation, known, merges[0].removed);
      const gaining = splits.filter(({ gain }) => gain > 0).length;
      merges.push(...(yield* this.merges(allocation, pairs.slice(0, gaining))));
      const moves = bestMoves(splits, merges.sort(byGain));
      if (moves.length === 0 || !(yield* this.adopt([edited(allocation.model, moves)]))) return;
      known = untouched(splits, moves);
    }
  }

  /** Random moves and fresh starts, until the budget is spent or `patience` of them in a row have found nothing. */
  *explore(patience: number): Program<void> {
    const { bench, features, scoring, budget } = this;
    const afresh = bench.study.settings.starts === undefined;
    let allocation: Allocation | undefined;
    for (let round = 0; budget.left > 0 && this.fruitless < patience; round++) {
      if (this.optima.length === 0 || (afresh && round % 2 === 1)) {
        yield* this.fresh(BATCH);
        continue;
      }
      const { model } = this.leader;
      if (allocation?.model !== model) allocation = this.allocate(model);
      const from = allocation;
      const move = (random: Random): Model | undefined => {
        const [pair] = from.closestPairs(1, random);
        const merge = pair && from.merge(pair, false).edit;
        const smaller = merge && new Allocation(bench, features, edited(model, [merge]));
        const cut = CUT_NAMES[Math.floor(random() * CUT_NAMES.length)];
        const j = cut === "outliers" ? smaller?.ownerOfWorstRow : Math.floor(random() * (model.k - 1));
        const split = smaller?.split(j as number, cut, random, false).edit;
        return split && bench.adopt(scoring, edited((smaller as Allocation).model, [split]));
      };
      budget.left -= BATCH * 10 * bench.iterationCost(2);
      yield* this.enter(range(BATCH).map(() => move));
    }
  }
}
