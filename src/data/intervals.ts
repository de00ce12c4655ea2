// Values of one variable that are known only to lie in an interval (lower, upper].
//
// The ends travel as the side columns `lower` and `upper`. The table holds a stand-in: a value within the interval,
// from which starts are made. A row whose ends are equal is exact, and its value is the table's.

import { refuse } from "../base/check";
import { isList, isRecord, MixtureError } from "../base/errors";
import { zeros } from "../base/math/vector";
import { fromArrow } from "./arrow";
import type { SideColumns } from "./side";

type List = ArrayLike<number> | BigInt64Array | BigUint64Array;

/** Bucket i holds the values in (edges[i], edges[i + 1]]. The outer edges may be infinite. */
export interface Histogram {
  readonly edges: List;
  readonly counts: List;
}

/** Each value lies in (lower, upper]. Equal ends are an exact value, and an infinite end is censoring. */
export interface Intervals {
  readonly lower: List;
  readonly upper: List;
}

export const INTERVAL_COLUMNS: readonly string[] = ["lower", "upper"];

export function isIntervalData(data: unknown): data is Partial<Histogram & Intervals> {
  return isRecord(data) && ("edges" in data || "counts" in data || "lower" in data || "upper" in data);
}

export function hasIntervals(side: SideColumns | undefined): side is SideColumns {
  return side?.lower !== undefined;
}

/** The middle of an interval, or the end that it has. */
export function middleOf(lower: number, upper: number): number {
  if (lower === -Infinity) return upper === Infinity ? 0 : upper;
  return upper === Infinity || upper === lower ? lower : lower / 2 + upper / 2;
}

/**
 * Whether the counts of successive buckets look like running totals: they never fall, rise by more than chance, and level
 * off. Level means closer than counting noise would leave them or, if the last bucket is open, within a fifth over four.
 */
export function looksCumulative(counts: Float64Array, lastEdge: number): boolean {
  const n = counts.length;
  const last = counts[n - 1];
  return (
    n > 4 &&
    !counts.some((count, i) => count < counts[i - 1]) &&
    last - counts[0] > 3 * Math.sqrt(last) &&
    (last - counts[n - 3] < 0.1 * Math.sqrt(last) || (lastEdge === Infinity && counts[n - 4] > 0.8 * last))
  );
}

function readList(given: unknown, name: string, length?: number, why = ""): Float64Array {
  const list = fromArrow(given);
  if (!isList(list) || list.length !== (length ?? list.length))
    refuse(`The data's ${name}`, `an array of ${length ?? "some"} numbers${why}`, list, "invalid-data");
  const values = list instanceof Float64Array ? list : zeros(list.length);
  for (let i = 0; i < values.length; i++) {
    const value = typeof list[i] === "bigint" ? Number(list[i]) : list[i];
    if (typeof value !== "number" || Number.isNaN(value))
      refuse(
        `${name}[${i}]`,
        `a number${name === "counts" ? "" : " (an open end is Infinity or -Infinity)"}`,
        value,
        "invalid-data",
      );
    if (values !== list) values[i] = value;
  }
  return values;
}

function invalid(message: string): MixtureError {
  return new MixtureError("invalid-data", message);
}

function readHistogram(data: Partial<Histogram>): [Float64Array, Float64Array, Float64Array] {
  const counts = readList(data.counts, "counts");
  const edges = readList(data.edges, "edges", counts.length + 1, ", one more than its counts");
  counts.forEach((count, i) => {
    if (!(edges[i] < edges[i + 1]))
      throw invalid(`The edges must rise, but edges[${i}] is ${edges[i]} and edges[${i + 1}] is ${edges[i + 1]}.`);
    if (!(count >= 0 && count < Infinity)) refuse(`counts[${i}]`, "finite and not negative", count, "invalid-data");
  });
  return [edges.subarray(0, -1), edges.subarray(1), counts];
}

/** The stand-ins, the side columns and, for a histogram, its counts. */
export function readIntervals(
  data: Partial<Histogram & Intervals>,
  firstRow: number,
): { values: Float64Array; side: SideColumns; counts: Float64Array | undefined } {
  if ("weights" in data || (data.counts && !data.edges))
    throw invalid("Pass counts as { edges, counts }, or any rows' weights as the option sampleWeights.");
  const ends = (lower: Float64Array): Float64Array[] => [lower, readList(data.upper, "upper", lower.length)];
  const [lower, upper, counts] = data.edges ? readHistogram(data) : ends(readList(data.lower, "lower"));
  const values = zeros(lower.length);
  for (let i = 0; i < values.length; i++) {
    values[i] = middleOf(lower[i], upper[i]);
    if (lower[i] <= upper[i] && Number.isFinite(values[i])) continue;
    throw invalid(
      `Row ${firstRow + i} has lower ${lower[i]} and upper ${upper[i]}, and no number lies there. Give lower at most upper, and an exact value finite.`,
    );
  }
  return { values, side: { lower, upper }, counts };
}
