// How a candidate of `select` divides its rows, and how it might gain a component. Each is worked out once for a fit.

import type { Program } from "../../em/queries";
import type { Polish } from "../polish";
import { type Allocation, type Edit, untouched } from "./moves";
import type { Race } from "./race";
import type { Entry } from "./ranking";

export function allocationOf(entry: Entry): Allocation {
  const { model } = entry.polish as Polish;
  if (entry.allocation?.model !== model) {
    entry.allocation = (entry.race as Race).allocate(model);
    entry.splits = undefined;
  }
  return entry.allocation;
}

/** The trial splits of an entry's fit, best first. It keeps those of its parent that still hold. */
export function* splitsOf(entry: Entry): Program<Edit[]> {
  const allocation = allocationOf(entry);
  const inherited = entry.parent?.splits ?? [];
  entry.splits = yield* (entry.race as Race).splits(allocation, untouched(inherited, inherited.slice(0, 1)));
  return entry.splits;
}
