// A component of a user's family as a distribution, worked out from its density and its distribution function.

import { refuse } from "../../base/check";
import { findRoot } from "../../base/math/root";
import { logComplement } from "../../base/math/tails";
import { zeros } from "../../base/math/vector";
import type { Distribution } from "../../contract/distribution";
import type { ByRow, UserCode } from "./definition";
import { columnsAt } from "./kernel";
import { logTotal, nodesWithin } from "./quadrature";

/** A tail below this has lost digits to the subtraction from 1, so it is integrated from the density. */
const THIN_TAIL = 1e-4;
/** A density that stops at a log-density below this has underflowed. Its support goes on. */
const UNDERFLOW = -600;

/** `hints` are numbers near which the density may be above 0, such as the parameters. */
export function userDistribution(
  code: UserCode,
  component: object,
  hints: readonly number[],
  whole: boolean,
): Distribution & { quantile(p: number): number } {
  const { name, support = () => true } = code;
  const out = zeros(1);
  const raw =
    (code as Partial<ByRow<object, number>>).logDensity ??
    ((x: number): number => {
      code.logDensities(columnsAt(code, zeros(1).fill(x)), component, out);
      return out[0];
    });
  const logDensity = (x: number): number => {
    const log = support(x) ? raw(x, component) : -Infinity;
    return Number.isNaN(log) ? -Infinity : log;
  };
  const inside = [...hints.flatMap((x) => [x, 2 * x, Math.round(x)]), 1, 0.5, 0, -1].find((x) =>
    Number.isFinite(logDensity(x)),
  );
  if (inside === undefined)
    refuse(`The logDensity of ${name}`, "finite near its parameters", -Infinity, "invalid-model");

  // Where the density is above 0. The user's cdf is asked nowhere else.
  const limit = whole ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE;
  const [first, last] = [-1, 1].map((sign) => {
    const possible = (x: number): number => (logDensity(-sign * x) > -Infinity ? 1 : -1);
    return possible(-limit) > 0 ? sign * limit : -sign * findRoot(possible, -limit, -sign * inside, whole);
  });
  const endAt = (x: number, sign: number): number => {
    if (Math.abs(x) < 1e-100) return 0;
    const abrupt = logDensity(x) > UNDERFLOW || !support(x + sign * (whole ? 1 : 1e-9 * Math.abs(x)));
    return abrupt && Math.abs(x) < 1e-100 * Number.MAX_VALUE && Math.abs(x) < limit ? x : sign * Infinity;
  };
  const cdf = (x: number): number => {
    const p = x < first ? 0 : x > last ? 1 : code.cdf?.(x, component);
    if (typeof p === "number" && p > -1e-9 && p < 1 + 1e-9) return p;
    return refuse(`The cdf of ${name} at ${x}`, "a probability", p, "invalid-model");
  };
  const quantile = (p: number): number => {
    let [low, high] = [inside, inside];
    for (let reach = 1; cdf(low) >= p && low > first; reach = (2 * reach) ** 2) low = Math.max(first, inside - reach);
    for (let reach = 1; cdf(high) < p && high < last; reach = (2 * reach) ** 2) high = Math.min(last, inside + reach);
    return cdf(low) >= p ? low : findRoot((x) => cdf(x) - p, low, high, whole);
  };

  const [low, lowerQuartile, upperQuartile, high] = [THIN_TAIL, 0.25, 0.75, 1 - THIN_TAIL].map(quantile);
  const width = Math.max((upperQuartile - lowerQuartile) / 4, whole ? 1 : Number.MIN_VALUE);
  const [least, most] = [endAt(first, -1), endAt(last, 1)];
  const slope = (x: number): number => {
    const step = whole ? 1 : 1e-5 * Math.min(width, x - least || width, most - x || width);
    const [from, to] = [whole ? x : Math.max(x - step, first), Math.min(x + step, whole ? Infinity : last)];
    return (logDensity(to) - logDensity(from)) / (to - from);
  };
  let mode: number;
  if (!(slope(low) > 0)) mode = least > -Infinity ? least : low;
  else if (slope(high) > 0) mode = most < Infinity ? most : high;
  else mode = findRoot((x) => -slope(x), low, high, whole);

  const distribution: Distribution = {
    least,
    most,
    mode,
    width,
    logDensity,
    slope: whole ? undefined : slope,
    tails(x) {
      const p = cdf(x);
      const isUpper = p > 0.5;
      const given = isUpper ? 1 - p : p;
      const own =
        given > THIN_TAIL
          ? Math.log(given)
          : logTotal(nodesWithin(distribution, isUpper ? x : -Infinity, isUpper ? Infinity : x));
      const [lower, upper] = isUpper ? [logComplement(own), own] : [own, logComplement(own)];
      const ratio = Math.exp(logDensity(x) - upper);
      return { lower, upper, hazard: whole ? 1 / (1 + 1 / ratio) : ratio };
    },
  };
  return { ...distribution, quantile };
}
