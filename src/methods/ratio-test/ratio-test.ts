// The test of k components against k + 1. The ratio has no χ² distribution there, so it is simulated (McLachlan 1987).

import { MixtureError, type Warning } from "../../base/errors";
import { seededRandom } from "../../base/math/random";
import { range } from "../../base/math/vector";
import { checkShape } from "../../contract/family";
import { type Program, runAll } from "../../em/queries";
import { fitProgram } from "../../fit/fit";
import { Polish } from "../../fit/polish";
import { plainTotals } from "../../fit/result";
import { drawSample } from "../../fit/sample";
import { requireEnoughRows, requireFrequencies, studyData } from "../../fit/study";
import { packedModel } from "../../model/mixture";
import { LOG_LIKELIHOOD } from "../../wasm/layout";
import { Contest } from "./contest";
import type { TestPlan } from "./plan";
import { requireSimulable, simulator } from "./simulate";

export interface TestResult {
  /** Twice the gain in log-likelihood from k components to k + 1. */
  readonly statistic: number;
  /** How often k components would give so large a gain. It is never below 1 / (replicates + 1). */
  readonly pValue: number;
  readonly k: number;
  readonly replicates: number;
  readonly warnings: readonly Warning[];
}

/** A task draws and fits about this many values, in at most `MOST_PER_TASK` replicates. */
const VALUES_PER_TASK = 20_000;
const MOST_PER_TASK = 20;
/** Progress is reported after this many tasks, which is enough for every worker. */
const TASKS_PER_ROUND = 16;

/** A whole test, for any driver. */
export function* testProgram(plan: TestPlan): Program<TestResult> {
  const { k, replicates, settings } = plan;
  const study = yield* studyData(plan.emission, settings, k + 1, false);
  const { emission, d, constraints } = study;
  checkShape(emission, k + 1, d);
  requireFrequencies(study, "which is how many rows each replicate would draw");
  const rows = study.sample.complete
    ? study.sample
    : yield* drawSample(emission, settings, constraints.profile.survey, Number.MAX_SAFE_INTEGER, 0);
  requireEnoughRows({ ...study, sample: rows }, k + 1);
  requireSimulable(study, rows);

  const fitted = yield* fitProgram(plan);
  const near = packedModel(fitted.model);
  // Plain likelihood serves where the data supports both fits, and the marginal likelihood of shrunk ones elsewhere.
  let contest = new Contest(study, near, fitted.shrunk);
  let observed = contest.play(rows, seededRandom(settings.seed));
  if (settings.shrinkage !== 0 && !fitted.shrunk && !observed?.larger.sound) {
    contest = new Contest(study, near, true);
    observed = contest.play(rows, seededRandom(settings.seed));
  }
  if (observed === undefined)
    throw new MixtureError("fit-failed", `No start gave a finite likelihood with k = ${k + 1}. Test a smaller k.`);
  const polish = new Polish({ ...study, settings: { ...settings, report: undefined } }, observed.larger.model, 0);
  yield* polish.advance();
  const statistic = Math.max(0, 2 * ((yield* plainTotals(polish))[LOG_LIKELIHOOD] - fitted.logLikelihood));

  // Counts can tie with the data exactly, and rounding must not break the tie.
  const enough = observed.gain - 1e-9;
  const simulate = simulator(study, rows, near);
  const perTask = Math.min(MOST_PER_TASK, Math.ceil(VALUES_PER_TASK / (study.rows * d)));
  /** How many of the replicates from `first` gain as much as the data. One that cannot be fitted counts against rejecting. */
  const task = (first: number) => (): number => {
    const random = seededRandom(settings.seed, first + 1);
    const drawn = simulate(Math.min(perTask, replicates - first), random);
    return drawn.filter((own) => (contest.play(own, random, enough)?.gain ?? Infinity) >= enough).length;
  };
  let asLarge = 0;
  for (let completed = 0; completed < replicates; ) {
    const tasks = Math.min(TASKS_PER_ROUND, Math.ceil((replicates - completed) / perTask));
    for (const count of yield* runAll(range(tasks).map((t) => task(completed + t * perTask)))) asLarge += count;
    completed = Math.min(replicates, completed + tasks * perTask);
    plan.reportTest?.({ completed, replicates });
  }
  const warnings = [...fitted.warnings];
  if (replicates < 19) {
    const message = `With ${replicates} replicates, pValue cannot fall to 0.05. Use at least 19, and several hundred for a steady value.`;
    warnings.push({ code: "few-replicates", message });
  }
  return { statistic, pValue: (asLarge + 1) / (replicates + 1), k, replicates, warnings };
}
