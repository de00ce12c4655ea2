import { refuse } from "../../base/check";
import { MixtureError } from "../../base/errors";
import { copyOf, range, sum } from "../../base/math/vector";
import type { Columns, Emission, Family, Geometry, Shrinkage } from "../../contract/emission";
import { checkShape, createFamily, emissionOf } from "../../contract/family";
import type { MStepOutcome } from "../../contract/m-step";
import { type Components, pickComponents } from "../../contract/model";
import { logOccamOf } from "../../contract/occam";
import type { Spread } from "../../contract/spread";
import { isDiscrete } from "../../contract/stand-ins";
import { CombinedKernel, combinedColumns, statisticsLengthOf } from "./kernel";
import { Members } from "./members";
import { CombinedSchema, kindOf } from "./schema";
import { combinedStarts, extrasOf } from "./starts";

type ComponentOf<Of> = Of extends Family<infer Component> ? Component : never;

export interface CombinedFamily<Component> extends Family<Component> {
  readonly name: "combine";
  /** The main family, then the extras. */
  readonly parts: readonly { readonly family: Family }[];
}

/** Stands for a kind among a component's sensitivities, so that no component passes for one of another family. */
const UNLIKE = 1e50;

function checkMembers(emissions: readonly Emission[]): void {
  const unsupported = (message: string): never => {
    throw new MixtureError("unsupported", `combine() ${message}`);
  };
  for (const { binding, extras, family } of emissions) {
    if (extras) unsupported("does not nest. List all the families in one call.");
    if (binding) unsupported(`takes families that model every column as a number, which ${family.name}() does not.`);
  }
  if (emissions[0].starts.claim)
    unsupported(`takes the main family first, and ${emissions[0].family.name}() among the extras.`);
  const discrete = isDiscrete(emissions[0].columns.support);
  const unlike = emissions.find(({ atom, columns }) =>
    atom === undefined ? isDiscrete(columns.support) !== discrete : discrete && !Number.isInteger(atom),
  );
  if (unlike) {
    unsupported(
      `cannot set ${unlike.family.name}() beside ${emissions[0].family.name}(): one gives probabilities to whole numbers, and the other does not.`,
    );
  }
  const atoms = emissions.flatMap(({ atom }) => atom ?? []);
  if (new Set(atoms).size < atoms.length) unsupported("has two point masses at one value. Leave one out.");
}

/** A value is allowed if any member takes it. */
function columnsOf(members: Members): Columns {
  const { emissions, tests } = members;
  const supports = emissions.map(({ columns }) => columns.support);
  const limited = tests.some(Boolean);
  return {
    derived: combinedColumns(members),
    shiftable: !limited,
    check(d) {
      for (const emission of emissions) checkShape(emission, 1, d);
    },
    support: limited
      ? {
          least: Math.min(...supports.map((own) => own?.least ?? -Infinity)),
          most: Math.max(...supports.map((own) => own?.most ?? Infinity)),
          whole: supports[0]?.whole,
          test: (value) => tests.some((test) => test?.(value) ?? true),
          expected: supports.flatMap((own) => own?.expected ?? []).join(", or "),
          remedy: "Leave the row out, or add a family that takes it.",
        }
      : undefined,
  };
}

/** Widths of different families cannot be compared, so an extra counts as wide. */
function spreadOf(members: Members): Spread | undefined {
  const main = members.emissions[0].spread;
  return (
    main && {
      rowsAbsorbed: main.rowsAbsorbed,
      logWidth(whole, j, a) {
        const [{ kind, part }, i] = members.find(whole, j);
        return kind > 0 ? Infinity : main.logWidth(part, i, a);
      },
      unresolved(whole, j, a, profile) {
        const [{ kind, emission, part }, i] = members.find(whole, j);
        return emission.spread?.unresolved(part, i, a, members.profile(profile, kind)) ?? 0;
      },
    }
  );
}

/** The prior is the main family's. The kernel adds its offsets. */
function shrinkageOf(members: Members): Shrinkage | undefined {
  const main = members.emissions[0].shrinkage;
  return (
    main && {
      penalty(whole) {
        const [{ kind, part }] = members.of(whole);
        return kind === 0 ? main.penalty(part) : 0;
      },
      logOccam: (whole, profile, { rows, whole: one }) =>
        members.of(whole).reduce((total, { kind, emission, indices, part }) => {
          const own = indices.reduce((share, j) => share + whole.shares[j] * rows, 0);
          const scored = { rows: own, whole: () => (kind === 0 ? members.of(one())[0].part : part) };
          return total + logOccamOf(emission, part, members.profile(profile, kind), scored);
        }, 0),
    }
  );
}

function geometryOf(members: Members): Geometry {
  return {
    restore(whole, near, constraints) {
      const [groups, plain] = [members.split(whole), members.of(near)];
      const valid = groups.every((group, g) =>
        group.emission.geometry.restore(group.part, plain[g].part, members.constraints(constraints, whole, group)),
      );
      members.join(groups, whole);
      return valid;
    },
    sensitivity(whole, j, out, at) {
      const [{ emission, part }, i] = members.find(whole, j);
      emission.geometry.sensitivity(part, i, out, at);
      out[at + whole.values.length / whole.k - 1] = UNLIKE;
    },
  };
}

function maximizerOf(members: Members): Emission["maximize"] {
  return (next, anchor, totals, constraints) => {
    const [groups, anchors] = [members.split(next), members.of(anchor)];
    let { at } = totals;
    const outcomes = groups.map((group, g): MStepOutcome => {
      const { emission, indices, part } = group;
      const kernel = emission.kernel(anchors[g].part);
      const counts = copyOf(totals.summary, at, part.k).map((count, i) => (totals.counts[indices[i]] > 0 ? count : 0));
      const own = { ...totals, counts, kernel, at: at + part.k };
      at = own.at + statisticsLengthOf(group, kernel);
      const weight = sum(counts);
      if (weight === 0) return "done";
      part.shares = counts.map((count) => count / weight);
      return emission.maximize(part, anchors[g].part, own, members.constraints(constraints, next, group, weight));
    });
    members.join(groups, next);
    return outcomes.includes("failed") ? "failed" : outcomes.includes("repeat") ? "repeat" : "done";
  };
}

/**
 * Components of different families in one mixture. Each extra family is one component, placed last, and `main` takes
 * the rest of k.
 */
export function combine<Main, const Extras extends readonly [Family, ...Family[]]>(
  main: Family<Main>,
  ...extras: Extras
): CombinedFamily<Main | ComponentOf<Extras[number]>> {
  if (Array.isArray(main)) {
    const message =
      "combine() takes its families as separate arguments, not as an array: combine(gaussian(), uniform()).";
    throw new MixtureError("invalid-option", message);
  }
  if (extras.length === 0) refuse("The second argument of combine()", "a family, such as uniform()", undefined);
  const emissions = [main, ...extras].map((family, i) => emissionOf(family, `Argument ${i + 1} of combine()`));
  checkMembers(emissions);
  const members = new Members(emissions);
  const all = (capability: "distribution" | "intervals"): boolean => emissions.every((own) => own[capability]);
  const check = (whole: Components): void => {
    for (const { emission, part } of members.split(whole)) emission.schema.options.check?.(part);
  };
  return createFamily(
    { name: "combine", parts: emissions.map(({ family }) => ({ family })) },
    {
      schema: new CombinedSchema<Main | ComponentOf<Extras[number]>>(emissions, { check }),
      columns: columnsOf(members),
      starts: combinedStarts(members),
      extras: extrasOf(members),
      spread: spreadOf(members),
      shrinkage: shrinkageOf(members),
      geometry: geometryOf(members),
      maximize: maximizerOf(members),
      local: emissions.some(({ local }) => local),
      varianceOptions: emissions[0].varianceOptions,
      kernel: (whole) => new CombinedKernel(members, whole, (emission, part) => emission.kernel(part)),
      intervals: all("intervals")
        ? (_, whole) =>
            new CombinedKernel(members, whole, (own, part) => (own as Required<Emission>).intervals(own, part))
        : undefined,
      distribution: all("distribution")
        ? (whole, j) => {
            const [{ emission, part }, i] = members.find(whole, j);
            return (emission as Required<Emission>).distribution(part, i);
          }
        : undefined,
      location(whole, j, a) {
        const [{ emission, part }, i] = members.find(whole, j);
        return emission.location(part, i, a);
      },
      sampler(whole, j, random) {
        const [{ emission, part }, i] = members.find(whole, j);
        return emission.sampler(part, i, random);
      },
      published: (model) =>
        pickComponents(
          model,
          range(model.k).sort((i, j) => kindOf(model, i) - kindOf(model, j)),
        ),
      rounding: {
        suitsFloat32: () => false,
        boundNoise: (whole) =>
          members
            .of(whole)
            .reduce(
              (total, { emission, part }) => total + ((part.bounds && emission.rounding?.boundNoise?.(part)) ?? 0),
              0,
            ),
      },
    },
  );
}
