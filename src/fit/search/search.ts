// The search for the start from which the final run sets out. docs/maths.md explains it.

import type { Program } from "../../em/queries";
import type { Scoring } from "../criterion";
import { stoppingRule } from "../stopping";
import type { Study } from "../study";
import { hasSliver, isSupported, maySliver, strengthOf, shrunk as withShrinkage } from "../support";
import { Enlargement, firstWorkbench, isWhole } from "./enlarge";
import { type Budget, Race } from "./race";
import { type Candidate, SCORE_ONLY, type Start, type Workbench } from "./workbench";

/** An exact fit may trail the best marginal likelihood by this many nats, and still win by its likelihood. */
const WINDOW = 10;
/** A race stops at the first small gain, so on a grid it is given this much less tolerance than the polish. */
const GRID_PRECISION = 250;
/** The budget for a round or two of splits and merges, in iterations. Each new sample gets at least this. */
const ROUND_ITERATIONS = 15;

/**
 * Plain likelihood has many optima to tell apart. So have classes of counts or answers, where EM is also slow to show
 * them, and skewed components on a line, which can nest in many ways that no single move leads between.
 */
export function isDeep({ settings, emission: { spread, shrinkage, local }, d }: Study): boolean {
  return settings.shrinkage === 0 || spread === undefined || local === true || (d === 1 && shrinkage === undefined);
}

/**
 * The nanoseconds to spend beyond the first start. They grow with the size of the data and not with the cost of a pass,
 * so the dearer a start is, the fewer there are.
 */
export function budgetFor(study: Study, k: number): Budget {
  const { rows } = study.constraints.profile.survey;
  const usual = 8e5 + k * (1e5 + rows * (100 + 15 * study.d));
  return { left: usual + (isDeep(study) ? 150e6 * Math.min(1, (6000 / rows) ** 2) : 0) };
}

function patienceFor({ d, settings }: Study, k: number): number {
  return settings.shrinkage === 0 ? Math.min(140, 12 * Math.min(d, 4) * k) : Math.max(8 * k, d === 1 ? 48 : 0);
}

/**
 * Where the data supports the leader, the fit will be exact, so the search goes on by plain likelihood. It takes only
 * fits that the data supports too, and that the marginal likelihood does not rule out.
 */
function* exactly(race: Race, budget: Budget): Program<Candidate | undefined> {
  const { bench, k, leader, optima } = race;
  const { study, plain, shrunk } = bench;
  const rivals = optima.slice(1).flatMap(({ model, score }) => (score > leader.score - WINDOW ? [model] : []));
  const isOpen = rivals.length > 0 || race.inDoubt || isDeep(study);
  // On a grid even a clear leader is climbed on, since that saves passes over the rows themselves.
  if (!(isOpen || bench.isGrid) || !isSupported(plain, leader.model)) return undefined;
  const exact = new Race(bench, plain, k, budget, race);
  exact.admits = ({ model }) => {
    // A sliver would choose a prior weak enough to excuse it, so the leader's judges it.
    const broad = maySliver(plain, model) && bench.adopt(withShrinkage(plain, strengthOf(leader.model)), model);
    if (broad && hasSliver(plain, model, broad)) return false;
    return (
      (bench.race(shrunk, bench.adopt(shrunk, model), SCORE_ONLY).candidate?.score as number) > leader.score - WINDOW
    );
  };
  yield* exact.adopt([leader.model]);
  if (exact.optima.length === 0) return undefined;
  yield* exact.adopt(rivals);
  if (isOpen) yield* exact.explore(patienceFor(study, k));
  const { tolerance, maxIterations, window } = stoppingRule(study, k);
  if (!bench.isGrid || window !== undefined) return exact.leader;
  const finish = { tolerance: tolerance / GRID_PRECISION / plain.unit, maxIterations };
  return bench.race(plain, exact.leader.model, finish).candidate ?? exact.leader;
}

/** Plain likelihood would fit a subsample's noise, so it is used only on all the rows, and only where it is asked for. */
export function scoringOn(bench: Workbench): Scoring {
  return bench.study.settings.shrinkage === 0 && isWhole(bench) ? bench.plain : bench.shrunk;
}

export function* search(study: Study, k: number): Program<Start> {
  const { shrinkage, starts, tolerance, maxIterations } = study.settings;
  if (k === 1) return { model: study.whole(), start: 0 };
  const budget = budgetFor(study, k);
  let bench = firstWorkbench(study);
  const raceOn = (earlier?: Race): Race => new Race(bench, scoringOn(bench), k, budget, earlier);
  try {
    let race = raceOn();
    yield* race.begin();
    if (starts === 1) return race.leader;
    if (study.emission.starts.needsMoves)
      budget.left = Math.max(budget.left, 2 * ROUND_ITERATIONS * bench.iterationCost(k));
    yield* race.improve();

    const enlargement = new Enlargement();
    while (!isWhole(bench) && tolerance !== 0 && maxIterations > 0) {
      const { model } = race.leader;
      const next = yield* enlargement.after(race);
      if (next === undefined) break;
      bench.release();
      bench = next;
      race = raceOn(race);
      yield* race.adopt([model]);
      if (race.optima.length === 0) return { model, start: 0 };
      budget.left = Math.max(budget.left, ROUND_ITERATIONS * bench.iterationCost(k));
      yield* race.improve();
    }

    if (!isWhole(bench)) return race.leader;
    if (shrinkage === 0) yield* race.explore(patienceFor(study, k));
    const exact = shrinkage === "auto" ? yield* exactly(race, budget) : undefined;
    return exact ?? race.leader;
  } finally {
    bench.release();
  }
}
