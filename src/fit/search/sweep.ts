// The work of `select`. It climbs through k, one at a time at first and then by leaps, until the criterion has turned.
// The leader's splits and merges then lead to the best k between the leaps, which gets the whole search of `fit`.

import { MixtureError } from "../../base/errors";
import { indexOfLeast, range } from "../../base/math/vector";
import type { Emission } from "../../contract/emission";
import { checkShape } from "../../contract/family";
import { freeParameters } from "../../contract/latent";
import { type Model, pickComponents } from "../../contract/model";
import type { Program } from "../../em/queries";
import { LOG_LIKELIHOOD } from "../../wasm/layout";
import { requireDetermined } from "../determined";
import type { Progress } from "../options";
import { Polish } from "../polish";
import type { SelectPlan } from "../select-options";
import { requireEnoughRows, requireFrequencies, type Study, studyData } from "../study";
import { firstWorkbench, isWhole, withMisfits } from "./enlarge";
import { allocationOf, splitsOf } from "./growth";
import { compatible, type Edit, edited } from "./moves";
import { Race } from "./race";
import { type Assessed, type Entry, Ranking } from "./ranking";
import { budgetFor, isDeep, scoringOn, search } from "./search";
import type { Start, Workbench } from "./workbench";

/** An open sweep tries every k up to this, and then multiplies k by `LEAP`. */
const LAST_SINGLE_STEP = 8;
const LEAP = 1.4;
/** It stops once k is this far past the leader's. */
const PATIENCE = 3;
/** It also stops here if most components overlap, since they are then tracing a shape and could go on for ever. */
const MOST_OVERLAPPING = 24;
/** The most candidates that get the whole search without leading. */
const MOST_SEARCHED = 4;

/** Each candidate takes several passes over all the rows, and fewer if it comes from a sample of this share of them. */
const LEAST_SAMPLED = 1 / 50;

/** On data of no more rows than this many samples, every candidate is polished. */
const FEW_SAMPLES = 10;
const SETTLING = { tolerance: 0.1, maxIterations: 60 };

/** What the BIC charges for one more component, in nats. */
function componentPrice(study: Study): number {
  const parameters = freeParameters(study, 2, study.d) - freeParameters(study, 1, study.d);
  return (study.unit * parameters * Math.log(study.rows)) / 2;
}

export class Sweep {
  private readonly plan: SelectPlan;
  private readonly ranking: Ranking;
  private readonly benches = new Set<Workbench>();
  /** For each family whose components came to overlap, the k at which it was stopped. */
  private readonly ceilings = new Map<Emission, number>();
  /** Set while the user's callback runs, and left set if it throws. */
  private reporting = false;

  constructor(plan: SelectPlan) {
    const { report } = plan.settings;
    const watched = (progress: Progress): void => {
      this.reporting = true;
      report?.(progress);
      this.reporting = false;
    };
    this.plan = { ...plan, settings: { ...plan.settings, report: report && watched } };
    this.ranking = new Ranking(plan.criterion);
  }

  /** Family by family, in order of k. */
  *run(): Program<Entry[]> {
    const { ranking } = this;
    const { emissions } = this.plan;
    try {
      for (const emission of emissions) yield* this.climb(emission);
      for (let work = this.nextRefinement(); work !== undefined; work = this.nextRefinement())
        yield* this.tolerating(work);
      const winner = ranking.leader();
      if (winner) winner.overlapping = allocationOf(winner).overlapping;
      return ranking.entries.sort((a, b) => emissions.indexOf(a.emission) - emissions.indexOf(b.emission) || a.k - b.k);
    } finally {
      for (const bench of this.benches) bench.release();
    }
  }

  /** Lets a failure of the data or the fit through as a value, and anything else as an exception. */
  private *tolerating(work: Program<unknown>): Program<MixtureError | undefined> {
    try {
      yield* work;
      return undefined;
    } catch (error) {
      if (error instanceof MixtureError && error.code !== "wasm-unavailable" && !this.reporting) return error;
      throw error;
    }
  }

  private raceOn(bench: Workbench, k: number, earlier?: Race): Race {
    this.benches.add(bench);
    requireDetermined(bench.study, k);
    requireEnoughRows(bench.study, k);
    checkShape(bench.study.emission, k, bench.study.d);
    return new Race(bench, scoringOn(bench), k, budgetFor(bench.study, k), earlier);
  }

  private *climb(emission: Emission): Program<void> {
    const { ks, open } = this.plan;
    const { ranking } = this;
    let last: Entry | undefined;
    let horizon = 0;
    for (const k of ks) {
      if (k <= (emission.extras?.count ?? 0) && k < ks[ks.length - 1]) continue;
      if (open && last && k > LAST_SINGLE_STEP && k < Math.min(ks[ks.length - 1], Math.round(LEAP * last.k))) continue;
      // A family that refuses the data does so at every k.
      const entry: Entry = { emission, k, score: Infinity, error: last?.race ? undefined : last?.error };
      entry.error ??= yield* this.tolerating(this.start(entry, last));
      yield* ranking.add(entry);
      last = entry;
      if (!open) continue;
      if (entry.error !== undefined) return;
      if (k >= MOST_OVERLAPPING && allocationOf(entry).overlapping > 1 / 2) return void this.ceilings.set(emission, k);
      const leader = ranking.densest(emission);
      if (k < Math.max(horizon, leader.k + PATIENCE)) continue;
      const hidesMany = (fit: Entry): Program<boolean> => (fit.race as Race).hidesMany(allocationOf(fit));
      if (!((leader.k > horizon / 2 && (yield* hidesMany(leader))) || (yield* hidesMany(entry)))) return;
      horizon = 2 * k;
    }
  }

  /** Polishes the best split of the fit with one component fewer. Among shrunk fits, a fresh start would do no better. */
  private *start(entry: Entry, last: Entry | undefined): Program<void> {
    const earlier = last?.race;
    const { emission, k } = entry;
    const { ks, settings } = this.plan;
    let bench = earlier?.bench;
    if (bench === undefined || (k > bench.study.k && !bench.study.sample.complete)) {
      const plannedK = Math.min(Math.max(LAST_SINGLE_STEP, Math.round(LEAP * k)), ks[ks.length - 1]);
      const study = yield* studyData(bench?.study.emission ?? emission, settings, plannedK, true, LEAST_SAMPLED);
      requireFrequencies(study, "which the criterion would take as the number of rows");
      bench = firstWorkbench(study);
    }
    const race = this.raceOn(bench, k, earlier);
    entry.race = race;
    const parent = last?.k === k - 1 && last.polish ? last : undefined;
    // The first cut decides the most, and costs the least.
    if (parent === undefined || k === 2) yield* race.begin(k === 2);
    else if (isDeep(bench.study) || !parent.polish?.isShrunk) yield* race.fresh(1);
    if (parent === undefined) yield* race.improve();
    else {
      const [best] = yield* splitsOf(parent);
      if (best && (yield* race.adopt([edited(allocationOf(parent).model, [best])]))) entry.parent = parent;
      if (race.optima.length === 0) yield* race.begin();
    }
    yield* this.polishRoughly(entry, race);
  }

  /** The leader's neighbours, then its search, then that of a rival so close behind that a search might reverse them. */
  private nextRefinement(): Program<void> | undefined {
    const { entries } = this.ranking;
    const leader = this.ranking.leader();
    if (leader === undefined) return undefined;
    if (!leader.varied) return this.vary(leader);
    if (!leader.searched) return this.searchFully(leader);
    const { study, isShrunk } = leader.polish as Polish;
    const reach = componentPrice(study);
    const close = entries.filter(({ k, score }) => Math.abs(k - leader.k) <= 1 && score < leader.score + reach);
    // Between shrunk fits of one family, the one that comes out a little ahead scores new rows no better.
    const isAlike = ({ emission, polish }: Entry): boolean =>
      isShrunk && emission === leader.emission && polish?.isShrunk === true;
    const [rival] = close.filter((entry) => !entry.searched && !isAlike(entry)).sort((a, b) => a.score - b.score);
    return rival && close.filter(({ searched }) => searched).length < MOST_SEARCHED
      ? this.searchFully(rival)
      : undefined;
  }

  /** Offers other k the fits that an entry's splits and merges lead to: all that gain at once, and the best of each. */
  private *vary(entry: Entry): Program<void> {
    entry.varied = true;
    if (this.plan.ks.length === 1) return;
    const { model, isShrunk } = entry.polish as Polish;
    let race = entry.race as Race;
    let allocation = allocationOf(entry);
    const richer = isWhole(race.bench) ? undefined : yield* withMisfits(race.bench, allocation);
    if (richer !== undefined) {
      race = this.raceOn(richer, entry.k, race);
      allocation = race.allocate(model);
    }
    const splits = richer === undefined && entry.splits ? entry.splits : yield* race.splits(allocation);
    const merges = yield* race.merges(allocation, allocation.closestPairs(entry.k));
    const gaining = compatible([...splits, ...merges].filter(({ gain }) => gain > 0));
    const offer = (edits: Edit[]): Program<void> => this.offer(entry.emission, edited(model, edits), race);
    // A misfit is one row among a sample's that each stand for many, so its trial shows little of what it gains.
    const apart = richer && allocation.split(allocation.ownerOfWorstRow, "outliers", () => 0, false).edit;
    if (apart !== undefined) yield* offer([apart]);
    if (gaining.length > 1) yield* offer(gaining);
    if (gaining.length > 1 && (this.ranking.leader() !== entry || !entry.varied)) return;
    for (const [best] of [splits, merges]) if (best !== undefined) yield* offer([best]);
    // A spare component of a few rows may be scattered among several others, so that no merge is rid of it.
    const lightest = indexOfLeast(model.weights);
    if (!isShrunk || model.k === 1 || entry.emission.extras) return;
    yield* this.offer(
      entry.emission,
      pickComponents(
        model,
        range(model.k).filter((j) => j !== lightest),
      ),
      race,
    );
  }

  /** Races a model for its k, if that is one to try, and polishes it if it is the best there so far. */
  private *offer(emission: Emission, model: Model, from: Race): Program<void> {
    const { k } = model;
    const { ranking } = this;
    const known = ranking.entries.find((entry) => entry.emission === emission && entry.k === k);
    if (!this.plan.ks.includes(k) || k > (this.ceilings.get(emission) ?? k) || known?.error) return;
    const race = known?.race?.bench === from.bench ? known.race : this.raceOn(from.bench, k, from);
    if (!(yield* race.adopt([model]))) return;
    const entry = known ?? { emission, k, score: Infinity, race };
    const before = entry.polish;
    yield* this.polishRoughly(entry, race);
    // A component may rest on rows that only this race's workbench has.
    if (entry.polish !== before) entry.race = race;
    if (known === undefined) yield* ranking.add(entry);
  }

  /** Gives an entry the search and the polish of `fit`. */
  private *searchFully(entry: Entry): Program<void> {
    entry.searched = true;
    const { k } = entry;
    const known = (entry.race as Race).bench.study;
    const study = known.sample.complete ? known : yield* studyData(known.emission, this.plan.settings, k, true);
    yield* this.polish(entry, yield* search(study, k), study);
    if (!(entry.polish as Polish).converged) yield* this.ranking.finish(entry);
  }

  /** A candidate that is bound to lose is not worth the many passes that a spare component takes. */
  private polishRoughly(entry: Entry, { bench, scoring, leader: start }: Race): Program<void> {
    const { study } = (entry.race as Race).bench;
    if (entry.k === 1 || entry.searched) return this.polish(entry, start, study);
    const tolerance = componentPrice(study) / 50;
    const leader = study.rows > FEW_SAMPLES * scoring.rows ? this.ranking.leader() : undefined;
    if (leader === undefined) return this.polish(entry, start, study, tolerance);
    const { totals, polish } = leader.fitted as Assessed;
    // Its pace on all the rows shows whether it can win only after it has settled on the sample.
    const settled = bench.race(scoring, start.model, SETTLING).candidate ?? start;
    const bar = totals[LOG_LIKELIHOOD] - leader.k * componentPrice(polish.study);
    return this.polish(entry, { ...start, model: settled.model }, study, tolerance, bar);
  }

  /** Polishes a start on all the rows, and keeps it if it scores better than the entry's own. */
  private *polish(
    entry: Entry,
    { model, start, overlaps }: Start,
    study: Study,
    tolerance?: number,
    bar?: number,
  ): Program<void> {
    const polish = new Polish(study, model, start, overlaps);
    yield* polish.advance(tolerance, bar);
    yield* this.ranking.offer(entry, polish);
  }
}
