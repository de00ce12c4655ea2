import type { Program } from "../em/queries";
import { requireDetermined } from "./determined";
import type { FitPlan } from "./options";
import { Polish } from "./polish";
import { type FitResult, resultOf } from "./result";
import { search } from "./search/search";
import { partTwins } from "./search/twins";
import type { Start } from "./search/workbench";
import { requireEnoughRows, studyData } from "./study";

/** A fit as far as the end of its final run. */
export function* polished<Component>({ emission, k, init, settings }: FitPlan<Component>): Program<Polish<Component>> {
  const study = yield* studyData(emission, settings, k, init === undefined);
  requireDetermined(study, k);
  requireEnoughRows(study, k);
  const { model, start, overlaps }: Start = init === undefined ? yield* search(study, k) : { model: init, start: 0 };
  const polish = new Polish(study, model, start, overlaps);
  yield* polish.advance();
  if (init !== undefined) yield* partTwins(polish);
  return polish;
}

/** A whole fit, for any driver. */
export function* fitProgram<Component>(plan: FitPlan<Component>): Program<FitResult<Component>> {
  return yield* resultOf(yield* polished(plan), plan.init === undefined);
}
