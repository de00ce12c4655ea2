/**
 * The shortest of up to `repeats` calls, as `{ ms, result }`. Repeats stop once `budget` milliseconds are spent.
 * The first call is the warm-up, and counts only when the job is too slow to repeat. The peers time in the same way.
 */
export function bestOf(job, { repeats = 5, budget = 1000 } = {}) {
  const deadline = performance.now() + budget;
  let ms = Infinity;
  let result;
  do {
    const start = performance.now();
    result = job();
    ms = Math.min(ms, performance.now() - start);
  } while (--repeats > 0 && performance.now() < deadline);
  return { ms, result };
}

/** For `bestOf`: enough calls for the JavaScript engine to have optimised a small fit. scikit-learn gets as many. */
export const WARM = { repeats: 40, budget: 500 };

/** As `bestOf`, for a job too short to time alone: the mean of a batch of `calls`. */
export function perCall(job, calls) {
  const { ms, result } = bestOf(() => {
    for (let call = 1; call < calls; call++) job();
    return job();
  });
  return { ms: ms / calls, result };
}

/** Milliseconds per iteration of `run(iterations)`, from two runs whose set-up costs cancel, and the longer's result. */
export function perIteration(run, few, many) {
  const long = bestOf(() => run(many), { budget: 700 });
  const short = bestOf(() => run(few), { budget: 300 });
  return { ms: (long.ms - short.ms) / (many - few), result: long.result };
}
