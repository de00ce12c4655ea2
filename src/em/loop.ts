// The EM loop: the only one. It knows nothing of mixtures, data or threads.

import { Accelerator, type Proposal } from "./accelerate";

/** One E-step and M-step. */
export interface Step<Point> {
  /** At the point evaluated. Not finite if the point is impossible. */
  readonly logLikelihood: number;
  /** How far rounding may have moved the log-likelihood. */
  readonly noise: number;
  /** Where that is only the usual amount: the most it could be. A fall within this ends a run, but is no fault. */
  readonly worstNoise?: number;
  /** The plain EM update. */
  readonly update: Point;
  /** Set where the update shows that a gain is coming, though the likelihood cannot show it yet. */
  readonly stillGrowing?: boolean;
}

/** Points as vectors, which acceleration and stepping back need. */
export interface Coordinates<Point> {
  vector(point: Point): Float64Array;
  /** Factors that make changes in the coordinates comparable. */
  scales(point: Point): Float64Array;
  /** The rows' total weight, if `scales` are those of one row. A step's squared length times this is about its gain. */
  readonly weight?: number;
  /** The valid point at or near `vector`, if there is one. `near` is the plain update. */
  restore(vector: Float64Array, near: Point): Point | undefined;
}

export interface Problem<Point, Asked, Result extends Step<Point> = Step<Point>> {
  /** Asks the driver for whatever it needs. With `last`, the update will not be used. */
  step(point: Point, last: boolean): Generator<Asked, Result, unknown>;
  readonly coordinates: Coordinates<Point> | undefined;
  /** Set where the update does not maximise the likelihood's bound, as with a ridge: it may then fall by design. */
  readonly mayFall?: boolean;
}

export interface StoppingRule {
  /** The estimated gain still to come. 0 runs exactly `maxIterations` M-steps. */
  readonly tolerance: number;
  /** Counted from the run's start, or from its last `moveTo`. */
  readonly maxIterations: number;
  /** Stops at the first sign of convergence, with no confirming plain step. That is enough for comparing starts. */
  readonly approximate?: boolean;
  /** Also stops once this many iterations together have gained less than the tolerance, however far a ridge goes on. */
  readonly window?: number;
  /** Set if the run will not go on from iteration `maxIterations`, whose update is then not made. */
  readonly final?: boolean;
}

/** Plain steps whose gains shrink this fast need no help. */
const FAST_RATE = 0.002;
/** Slow directions hide behind fast ones, so the gain to come is taken as at least this many of the next. */
const LEAST_MULTIPLE = 250;
/** A step's length foretells its gain only roughly, since the coordinates' scales are rough. */
const FORECAST_MARGIN = 30;
const MOST_STEPS_BACK = 4;
/** A run may yet gain this many times what its last two iterations did. */
const OPTIMISM = 8;

/** A run of EM from one start. It can be stopped and continued, and moved to other data. */
export class Run<Point, Asked, Result extends Step<Point> = Step<Point>> {
  point: Point;
  /** The step at `point`, once it has been evaluated. */
  current: Result | undefined;
  /** The log-likelihood after each iteration. An accelerated step that is turned down is an iteration too. */
  history: number[] = [];
  converged = false;
  /** How far a plain step would have lowered the likelihood, if that is what ended the run. */
  fall = 0;

  private problem: Problem<Point, Asked, Result>;
  private readonly accelerator: Accelerator | undefined;
  /** The coordinates' scales at `current.update`, and at or near `point`. */
  private scales: Float64Array | undefined;
  private earlierScales: Float64Array | undefined;
  /** The vectors of `point` and of its update. */
  private vectors: readonly [Float64Array, Float64Array] | undefined;
  /** Of the last accepted step: whether it was plain, its gain, and the next plain step's gain over the last's. */
  private plain = false;
  private gain = Infinity;
  private rate = Number.NaN;
  /** How many plain steps the recent accelerated ones have been worth. */
  private amplification = 1;
  private failures = 0;

  constructor(problem: Problem<Point, Asked, Result>, start: Point, accelerate: boolean) {
    this.problem = problem;
    this.point = start;
    this.accelerator = accelerate ? new Accelerator() : undefined;
  }

  /** Starts afresh on a similar problem, keeping what acceleration has learnt of the likelihood's shape. */
  moveTo(problem: Problem<Point, Asked, Result>, point: Point = this.point): void {
    this.problem = problem;
    this.point = point;
    this.current = this.vectors = this.scales = this.earlierScales = undefined;
    this.history = [];
    this.converged = this.plain = false;
    this.gain = Infinity;
    this.rate = Number.NaN;
    this.fall = this.failures = 0;
  }

  /** Iterates until the rule is met, or `observe`, called after each iteration, returns true. */
  *advance(rule: StoppingRule, observe?: () => unknown): Generator<Asked, Result, unknown> {
    const { problem } = this;
    const { coordinates } = problem;
    const accelerator = coordinates && this.accelerator;
    const exact = rule.tolerance === 0;
    this.current ??= yield* problem.step(this.point, exact && rule.maxIterations === 0);
    let current = this.current;
    let stepsBack = 0;
    this.converged = false;

    while (this.history.length < rule.maxIterations && Number.isFinite(current.logLikelihood)) {
      const enough = Math.max(rule.tolerance, current.noise);
      const extrapolation =
        accelerator && stepsBack === 0 && this.wantsToExtrapolate(enough)
          ? this.extrapolate(current.update)
          : undefined;
      const candidate =
        extrapolation?.point ?? (stepsBack === 0 ? current.update : this.stepBack(current.update, stepsBack));
      const last = (rule.final || (exact && !accelerator)) && this.history.length + 1 === rule.maxIterations;
      const trial = yield* problem.step(candidate, last);
      const gain = trial.logLikelihood - current.logLikelihood;

      let accepted = Number.isFinite(gain);
      let rate = this.plain ? Math.abs(gain) / this.gain : Number.NaN;
      let scales: Float64Array | undefined;
      let vectors: typeof this.vectors;
      let squaredStep = 0;
      if (accepted && coordinates !== undefined && !last) {
        const [from, fromUpdate] = this.currentVectors();
        const to = candidate === current.update ? fromUpdate : coordinates.vector(candidate);
        const toUpdate = coordinates.vector(trial.update);
        vectors = [to, toUpdate];
        accelerator?.record(from, fromUpdate, to, toUpdate);
        // A plain step's gain goes with its squared length, which is known a pass sooner and has no rounding noise.
        scales = coordinates.scales(trial.update);
        this.scales ??= coordinates.scales(current.update);
        this.earlierScales ??= coordinates.scales(this.point);
        squaredStep = squaredLength(to, toUpdate, this.scales, scales, true);
        rate = squaredStep / squaredLength(from, fromUpdate, this.earlierScales, this.scales, false);
      }
      if (extrapolation === undefined) {
        accepted &&= gain >= -current.noise || exact || problem.mayFall === true;
        this.failures = 0;
      } else {
        // Without a likelihood that must rise, an extrapolation is good if it leaves a shorter plain step, or not a far longer one.
        accepted &&= problem.mayFall ? rate < (gain >= 0 ? 4 : 1) : gain >= 0;
        this.recordOutcome(extrapolation.proposal, accepted, gain > -enough);
      }
      if (accepted) {
        this.plain = extrapolation === undefined && stepsBack === 0;
        // A likelihood that may fall also stands still where it turns, so the step itself must be short too.
        this.gain = Math.max(Math.abs(gain), problem.mayFall ? squaredStep * (coordinates?.weight ?? 1) : 0);
        this.rate = rate;
        this.earlierScales = this.scales;
        this.scales = scales;
        this.vectors = vectors;
        this.point = candidate;
        this.current = current = trial;
      }
      this.history.push(current.logLikelihood);

      const refused = extrapolation === undefined && !accepted;
      stepsBack = refused ? stepsBack + 1 : 0;
      const stuck = refused && (coordinates === undefined || stepsBack > MOST_STEPS_BACK || -gain < enough);
      if (stuck) this.fall = Number.isFinite(gain) ? -gain : Infinity;
      this.converged = stuck ? this.fall < Math.max(enough, current.worstNoise ?? 0) : accepted && this.meets(rule);
      if (observe?.() === true || stuck || (this.converged && !exact)) break;
    }
    return current;
  }

  /** Whether the last accepted step left less to gain than the rule allows. */
  meets(rule: StoppingRule): boolean {
    const current = this.current as Result;
    const { history } = this;
    const { window = Infinity } = rule;
    if (history.length > window) {
      const lately = current.logLikelihood - history[history.length - 1 - window];
      if (Math.abs(lately) < rule.tolerance) return true;
    }
    return !current.stillGrowing && this.gainToCome(rule, current) <= Math.max(rule.tolerance, current.noise);
  }

  /**
   * Whether the run is gaining too slowly ever to reach the log-likelihood `target`. A start that is behind is then
   * not worth finishing.
   */
  cannotReach(target: number): boolean {
    const { history } = this;
    const latest = history[history.length - 1];
    const lately = history.length < 3 ? 0 : latest - history[history.length - 3];
    return lately > 0 && latest + OPTIMISM * lately < target;
  }

  private currentVectors(): readonly [Float64Array, Float64Array] {
    const { vector } = this.problem.coordinates as Coordinates<Point>;
    this.vectors ??= [vector(this.point), vector((this.current as Result).update)];
    return this.vectors;
  }

  /** At most about what the next step will gain. */
  private get nextGain(): number {
    return this.rate * FORECAST_MARGIN < 1 ? this.gain * this.rate * FORECAST_MARGIN : this.gain;
  }

  /** Aitken's estimate from a plain step and the next, raised to what acceleration has seen of slower directions. */
  private gainToCome({ approximate }: StoppingRule, { noise }: Result): number {
    if (!this.plain) return approximate ? this.nextGain : Infinity;
    if (this.gain <= noise) return 0;
    // A first step has no rate yet.
    if (approximate && Number.isNaN(this.rate)) return this.gain * FORECAST_MARGIN;
    if (!(this.rate < 1)) return Infinity;
    const aitken = this.nextGain * Math.max(1 / (1 - this.rate), this.amplification);
    return approximate ? aitken : Math.max(aitken, this.gain * this.rate * LEAST_MULTIPLE);
  }

  private wantsToExtrapolate(enough: number): boolean {
    if (this.failures >= 2) return false;
    // Once an extrapolation gains next to nothing, a plain step measures what is left.
    return this.plain ? !(this.rate < FAST_RATE) : !(this.nextGain < enough);
  }

  private extrapolate(update: Point): { point: Point; proposal: Proposal } | undefined {
    const accelerator = this.accelerator as Accelerator;
    const coordinates = this.problem.coordinates as Coordinates<Point>;
    this.scales ??= coordinates.scales(update);
    for (let attempt = 0; attempt < 3; attempt++) {
      const proposal = accelerator.propose(...this.currentVectors(), this.scales);
      if (proposal === undefined) break;
      const point = coordinates.restore(proposal.point, update);
      if (point !== undefined) return { point, proposal };
      accelerator.failed(proposal);
    }
    return undefined;
  }

  /** `level`: the extrapolation lost too little to matter, which is a sign of the maximum and calls for a plain step. */
  private recordOutcome(proposal: Proposal, accepted: boolean, level: boolean): void {
    const accelerator = this.accelerator as Accelerator;
    if (accepted) {
      accelerator.succeeded();
      this.amplification = Math.max(proposal.amplification, 0.7 * this.amplification);
      this.failures = 0;
    } else {
      accelerator.failed(proposal);
      this.failures += level ? 2 : 1;
    }
  }

  /** An M-step that only approximates its maximum can overshoot; a shorter step in its direction cannot. */
  private stepBack(update: Point, times: number): Point {
    const coordinates = this.problem.coordinates as Coordinates<Point>;
    const [from, to] = this.currentVectors();
    const between = to.map((value, i) => from[i] + (value - from[i]) / 2 ** times);
    return coordinates.restore(between, update) ?? this.point;
  }
}

/**
 * The squared length of a step. The scales at its two ends differ, so the `larger` is taken for the step to
 * come and the smaller for the step taken, which errs on the side of slow convergence.
 */
function squaredLength(
  from: Float64Array,
  to: Float64Array,
  fromScales: Float64Array,
  toScales: Float64Array,
  larger: boolean,
): number {
  const sign = larger ? 1 : -1;
  let total = 0;
  for (let i = 0; i < from.length; i++) {
    // The mean of two scales, give or take half of their gap: a branch here could not be predicted.
    const scale = fromScales[i] + toScales[i] + sign * Math.abs(fromScales[i] - toScales[i]);
    const change = ((to[i] - from[i]) * scale) / 2;
    total += change * change;
  }
  return total;
}
