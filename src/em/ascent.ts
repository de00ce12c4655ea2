// EM on a mixture, with or without shrinkage.
//
// The prior is chosen from the data, but EM ascends only while it stays the same. So a shrunk run goes in stages of
// doubling length: each chooses the prior from the latest summary, and then climbs under it.

import { type Model, withoutPrior } from "../contract/model";
import type { Precision } from "../wasm/instance";
import { Run, type StoppingRule } from "./loop";
import { type Estimate, maximizeSummary } from "./m-step";
import { type Fitting, type MixtureRun, type MixtureStep, mixtureProblem, passAndUpdate } from "./mixture-problem";
import type { Program } from "./queries";

/** After this many stages the prior stays, in case it would flip between two choices for ever. */
const MOST_STAGES = 8;
const FIRST_ACCELERATED_STAGE = 3;

export interface AscentOptions {
  readonly accelerate: boolean;
  /** Set if the start has come from an M-step that chose its prior on the same rows. */
  readonly chosen?: boolean;
  /** Set if the last step must make its update too, which a run of a set length would skip. */
  readonly keepsUpdate?: boolean;
  readonly precisionFor?: (model: Model) => Precision;
}

export class Ascent {
  readonly fitting: Fitting;
  readonly run: MixtureRun;
  converged = false;
  private readonly problem: ReturnType<typeof mixtureProblem>;
  private readonly precisionFor: (model: Model) => Precision;
  /** The history before the run last restarted. */
  private earlier: number[] = [];
  /** Stages begun. */
  private stages: number;
  private stageIsOver: boolean;
  /** The objective where this stage began. */
  private stageStart: number | undefined;

  constructor(
    fitting: Fitting,
    from: Model,
    { accelerate, chosen, keepsUpdate, precisionFor = () => "f64" }: AscentOptions,
  ) {
    this.fitting = fitting;
    this.precisionFor = precisionFor;
    const staged = fitting.constraints.shrinking !== undefined;
    // Each stage chooses its prior from the last one's summary.
    const problem = mixtureProblem(fitting, precisionFor, staged);
    const { step } = problem;
    if (keepsUpdate && !staged) problem.step = (model) => step(model, false);
    this.problem = problem;
    this.stages = chosen ? 1 : 0;
    this.run = new Run(this.currentProblem, staged ? from : withoutPrior(from), accelerate);
    this.stageIsOver = !chosen;
  }

  /** A stage of a few steps would not repay the cost of measuring and extrapolating them. */
  private get currentProblem(): Ascent["problem"] {
    const brief = this.fitting.constraints.shrinking && this.stages < FIRST_ACCELERATED_STAGE;
    return brief ? { ...this.problem, coordinates: undefined } : this.problem;
  }

  get model(): Model {
    return this.run.point;
  }

  get step(): MixtureStep {
    return this.run.current as MixtureStep;
  }

  get iterations(): number {
    return this.earlier.length + this.run.history.length;
  }

  /** The objective after each iteration. */
  get history(): number[] {
    return this.earlier.concat(this.run.history);
  }

  /** Goes on from another model, with the history so far kept. */
  moveTo(model: Model): void {
    this.earlier = this.history;
    this.run.moveTo(this.currentProblem, model);
    this.converged = false;
  }

  /** Goes on under an objective that has changed, and restates the history in it, so that its steps are still the gains. */
  *restart(model: Model): Program<void> {
    const before = this.run.current?.logLikelihood ?? Number.NaN;
    this.moveTo(model);
    const { logLikelihood } = yield* this.run.advance({ tolerance: 1, maxIterations: 0 });
    const change = logLikelihood - before;
    if (Number.isFinite(change)) this.earlier = this.earlier.map((value) => value + change);
  }

  /** Takes the objective at the start, for a run that goes no further. */
  *evaluate(): Program<MixtureStep> {
    this.run.current = yield* mixtureProblem(this.fitting).step(this.model, true);
    return this.step;
  }

  /** Iterates until the rule is met, or `observe`, called after each iteration, returns true. It can be called again. */
  *advance(rule: StoppingRule, observe?: () => unknown): Program<MixtureStep> {
    const { run } = this;
    const staged = this.fitting.constraints.shrinking !== undefined;
    let stopped = false;
    const watch = (): boolean => {
      stopped = observe?.() === true;
      return stopped;
    };
    for (;;) {
      if (staged && this.stageIsOver && this.iterations < rule.maxIterations) {
        if (!(yield* this.beginStage())) return this.step;
        watch();
      }
      const last = !staged || this.stages >= MOST_STAGES;
      const length = last ? Infinity : 2 ** this.stages - 1;
      const maxIterations = stopped ? 0 : Math.min(length, rule.maxIterations - this.earlier.length);
      // A tolerance of 0 would tell the run that no step follows, and it would skip the update.
      if (!last) this.stageStart ??= (yield* run.advance({ tolerance: 1, maxIterations: 0 })).logLikelihood;
      const { logLikelihood, noise } = yield* run.advance(
        { ...rule, maxIterations, final: maxIterations === length },
        watch,
      );
      // A stage that gains next to nothing shows that its prior is the one that this model would choose.
      const stable = last || logLikelihood - (this.stageStart as number) <= Math.max(rule.tolerance, noise);
      this.converged = run.converged && stable;
      this.stageIsOver = !last && (run.converged || run.fall > 0 || run.history.length >= length);
      const done = this.converged && rule.tolerance > 0;
      if (done || stopped || !this.stageIsOver || this.iterations >= rule.maxIterations) return this.step;
    }
  }

  /** Returns false, with a step whose log-likelihood is not finite, if the run cannot go on. */
  private *beginStage(): Program<boolean> {
    const { fitting, run, model } = this;
    const constraints = { ...fitting.constraints, afresh: true };
    const estimate = (anchor: Model, summary: Float64Array): Estimate =>
      maximizeSummary(fitting, anchor, summary, constraints);
    const { summary, update } = yield* passAndUpdate(
      fitting,
      this.precisionFor(model),
      model,
      estimate,
      run.current?.summary,
    );
    if (update === undefined) {
      run.current = { logLikelihood: Number.NaN, noise: 0, update: model, summary };
      return false;
    }
    this.stages++;
    yield* this.restart(update);
    this.stageStart = this.step.logLikelihood;
    this.earlier.push(this.stageStart);
    this.stageIsOver = false;
    return true;
  }
}
