import type { MixtureError, Warning, WarningCode } from "../base/errors";
import type { Family } from "../contract/emission";
import type { Program } from "../em/queries";
import type { Mixture } from "../model/mixture";
import { familyLabel } from "../model/print";
import type { Polish } from "./polish";
import { type FitResult, resultOf } from "./result";
import type { Assessed, Entry } from "./search/ranking";
import { Sweep } from "./search/sweep";
import type { Criterion, SelectPlan } from "./select-options";

export type Candidate<Component = unknown> = { readonly family: Family<Component>; readonly k: number } & (
  | {
      /** The criterion, for an exact fit. A shrunk one is placed among those by its marginal likelihood. Lower is better. */
      readonly score: number;
      readonly result: FitResult<Component>;
      readonly error?: undefined;
    }
  | { readonly error: MixtureError; readonly score?: undefined; readonly result?: undefined }
);

/** For each family among `Of`, the mixture of its components, which `familyName` tells from the others. */
export type MixtureAmong<Of> = Of extends Family<infer Component> & { readonly name: infer Name }
  ? Mixture<Component> & { readonly familyName: Name }
  : never;

export interface Selection<Component = unknown, Best = Mixture<Component>> {
  readonly best: Omit<FitResult<Component>, "model"> & { readonly model: Best };
  readonly criterion: Criterion;
  /** Family by family, in order of k. */
  readonly candidates: readonly Candidate<Component>[];
  readonly warnings: readonly Warning[];
}

/** Fewer overlapping components than this are as likely to be real. */
const MANY_COMPONENTS = 5;

export function largestKWarnings({ ks }: Pick<SelectPlan, "ks">, k: number): Warning[] {
  const message = `The largest k tried, ${k}, is the best, so a larger one may be better still. Raise k.`;
  return k === ks.at(-1) && ks.length > 1 ? [{ code: "largest-k", message }] : [];
}

/** What makes the choice of the entry at `chosen` doubtful. */
function sweepWarnings({ ks, emissions }: SelectPlan, entries: readonly Entry[], chosen: number): Warning[] {
  const { k, polish, overlapping } = entries[chosen];
  const { study } = polish as Polish;
  const warnings = largestKWarnings({ ks }, k);
  const warn = (code: WarningCode, message: string): number => warnings.push({ code, message });
  if (k >= MANY_COMPONENTS && ks.length > 1 && (overlapping as number) > 1 / 2) {
    warn(
      "unsuited-family",
      `Most of the ${k} components overlap their neighbours, so they trace the data's shape and do not mark groups. ` +
        `The data may be no mixture of ${familyLabel(study.emission.family)} components: offer a family with more spread, skew or tails.`,
    );
  }
  for (const other of emissions) {
    const own = entries.filter((entry) => entry.emission === other);
    if (own.every(({ error }) => error))
      warn("family-skipped", `${familyLabel(other.family)} took no part. ${own[0].error?.message}`);
  }
  return warnings;
}

/** A whole selection, for any driver. */
export function* selectProgram(plan: SelectPlan): Program<Selection> {
  const entries: Entry[] = yield* new Sweep(plan).run();
  const candidates: Candidate[] = [];
  for (const { emission, k, score, fitted, error } of entries) {
    const { family } = emission;
    if (error) candidates.push({ family, k, error });
    else
      candidates.push({
        family,
        k,
        score,
        result: yield* resultOf((fitted as Assessed).polish, true),
      });
  }
  const best = candidates.reduce((a, b) => ((b.score ?? Infinity) < (a.score ?? Infinity) ? b : a));
  if (best.result === undefined) throw best.error;

  const warnings = [...best.result.warnings, ...sweepWarnings(plan, entries, candidates.indexOf(best))];
  const { criterion } = plan;
  return {
    best: best.result,
    criterion,
    candidates,
    warnings,
  };
}
