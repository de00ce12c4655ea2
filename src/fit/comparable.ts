import type { Emission } from "../contract/emission";
import { isDiscrete } from "../contract/stand-ins";

function atomsOf({ extras }: Emission): number[] {
  return extras?.members.flatMap(({ atom }) => atom ?? []) ?? [];
}

/**
 * The families of a selection, on one scale. Where one has a point mass, it gives the rows there a probability. A rival
 * would give them a density, and the winner would depend on the data's units. So a rival refuses such rows.
 */
export function comparable(emissions: readonly Emission[]): Emission[] {
  const atoms = emissions.flatMap(atomsOf);
  return emissions.map((emission) => {
    const { support } = emission.columns;
    const lacking = atoms.filter((atom) => !atomsOf(emission).includes(atom));
    if (lacking.length === 0 || isDiscrete(support)) return emission;
    const own = {
      ...support,
      test: (value: number) => !lacking.includes(value) && (support?.test?.(value) ?? true),
      expected: `${support?.expected ?? "values"}, and has no point mass at ${lacking.join(" or ")}`,
      remedy:
        "A density cannot be compared with the probability that another family's point mass gives: combine() this family with it too.",
    };
    return { ...emission, columns: { ...emission.columns, support: own } };
  });
}
