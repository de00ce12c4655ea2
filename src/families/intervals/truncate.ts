// Truncation: only values within a range could be seen.
//
// The rows seen are a mixture of truncated components (Lee and Scott 2012). A fit works with that mixture, whose weights
// are shares of the rows seen, so the search treats it as any other. Each component's M-step adds the rows that it is
// expected to have lost. The weights become the whole population's only when the model is handed out.

import { refuse } from "../../base/check";
import { isList, MixtureError, type Warning } from "../../base/errors";
import { sum } from "../../base/math/vector";
import type { Emission } from "../../contract/emission";
import type { Kernel } from "../../contract/kernel";
import type { Components, Model } from "../../contract/model";
import { COUNTS } from "../../wasm/layout";
import { logShares, lostRows } from "./lost-rows";

export type Truncation = readonly [low: number, high: number];

/** A component of which less than this share could be seen is known mostly by extrapolation. */
const LEAST_SEEN = 0.25;

export function checkTruncation(given: unknown): Truncation | undefined {
  if (given === undefined) return undefined;
  const [low, high, ...more] = isList(given) ? Array.from(given) : [];
  if (typeof low === "number" && typeof high === "number" && low < high && more.length === 0) return [low, high];
  return refuse("truncated", "[low, high] with low below high; an open end is -Infinity or Infinity", given);
}

/** The same model with each weight multiplied by e^log, and all scaled to sum to 1. */
function reweighted(model: Model, logs: Float64Array): Model {
  const scaled = logs.map((log, j) => (Number.isFinite(log) ? log + Math.log(model.weights[j]) : -Infinity));
  const top = Math.max(...scaled);
  const weights = scaled.map((log) => Math.exp(log - top) || 0);
  const total = sum(weights) || 1;
  for (let j = 0; j < model.k; j++) weights[j] /= total;
  return { ...model, weights, shares: weights };
}

/** The emission of rows that were seen only if they lay within `truncated`, ends included. */
export function truncating<Component>(base: Emission<Component>, truncated?: Truncation): Emission<Component> {
  if (truncated === undefined) return base;
  const { distribution, intervals, columns, family } = base;
  const unsupported = (): never => {
    throw new MixtureError(
      "unsupported",
      `truncated needs one variable, a family with a distribution function, and neither weightsFrom nor missing: "marginalize". ${family.name}() lacks that here.`,
    );
  };
  if (!distribution || !intervals || columns.marginalizes) return unsupported();
  const [low, high] = truncated;
  if (low === -Infinity && high === Infinity) return base;
  // Intervals leave their lower end out, so this one starts just below `low`, which a count or a point mass may equal.
  const below = low - Math.max(Math.abs(low) * Number.EPSILON, Number.MIN_VALUE);
  const logSeen = (components: Components): Float64Array =>
    components.d === 1 ? logShares(base, components, below, high) : unsupported();
  const conditioned = (kernel: Kernel): Kernel => ({
    ...kernel,
    encode(components, offsets, ...rest) {
      const own = logSeen(components).map((log, j) => (log > -Infinity ? offsets[j] - log : log));
      kernel.encode(components, own, ...rest);
    },
  });
  const { support } = columns;
  return {
    ...base,
    truncation: { range: truncated, seen: (model) => reweighted(model, logSeen(model)) },
    published(model) {
      const whole = reweighted(
        model,
        logSeen(model).map((log) => -log),
      );
      return base.published?.(whole) ?? whole;
    },
    columns: {
      ...columns,
      check: (d) => (d === 1 ? columns.check?.(d) : unsupported()),
      visible: [below, high],
      // A censored row is known to lie below `high` too, which makes it an interval.
      side: high < Infinity ? undefined : columns.side,
      support: {
        ...support,
        least: Math.max(support?.least ?? low, low),
        most: Math.min(support?.most ?? high, high),
        expected: `${support?.expected ?? "values"} within truncated: [${low}, ${high}]`,
        remedy: "Leave the row out, or correct truncated.",
      },
    },
    kernel: (components) => conditioned(base.kernel(components)),
    intervals: (_, ...rest) => conditioned(intervals(base, ...rest)),
    maximize(next, anchor, totals, constraints) {
      const before = logSeen(anchor);
      const lost = lostRows(base, anchor, totals.counts, before, below, high);
      const counts = totals.counts.map((count, j) => count + lost[COUNTS + j]);
      const at = COUNTS + next.k;
      const summary = lost.map((own, i) => own + (i < at ? 0 : totals.summary[totals.at + i - at]));
      const total = sum(counts);
      const { shrinking } = constraints;
      // Parameters that the components share are pooled over all their rows, seen or not.
      const whole = { ...next, shares: counts.map((count) => count / total) };
      const outcome = base.maximize(
        whole,
        anchor,
        { ...totals, counts, summary, at, kernel: base.kernel(anchor) },
        { ...constraints, shrinking: shrinking && { ...shrinking, rows: total / shrinking.unit } },
      );
      Object.assign(next, whole, { shares: next.shares });
      // When starting from given labels there is no earlier estimate, so the step is repeated until the losses settle.
      const moving =
        totals.given && outcome === "done" && logSeen(next).some((log, j) => Math.abs(log - before[j]) > 0.01);
      return moving ? "repeat" : outcome;
    },
    warnings(components, ...rest) {
      const hidden = Array.from(logSeen(components)).flatMap((log, j): Warning | [] => {
        if (components.shares[j] === 0 || Math.exp(log) >= LEAST_SEEN) return [];
        const share = log < -7 ? "Under 0.1" : `Only ${Number((100 * Math.exp(log)).toPrecision(2))}`;
        const message = `${share}% of component ${j} lies within truncated, so its parameters and the population's weights are extrapolated.`;
        return { code: "extrapolated", message };
      });
      return [...(base.warnings?.(components, ...rest) ?? []), ...hidden];
    },
  };
}
