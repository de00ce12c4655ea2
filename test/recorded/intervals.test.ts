import { describe, expect, it } from "vitest";
import { looksCumulative } from "../../src/data/intervals";
import {
  categorical,
  combine,
  defineFamily,
  exponential,
  fit,
  fitBayesian,
  gamma,
  gaussian,
  logNormal,
  Mixture,
  normal,
  online,
  poisson,
  select,
  uniform,
  weibull,
} from "../../src/index";
import { column, dataset, generator, times } from "../support/data";
import { codesOf, expectClose, expectRefusal } from "../support/expect";
import { reseeded } from "../support/seeds";
import { histogramOf, optimumNamed, RAYLEIGH, rayleigh } from "./support";

const DOUBLING = [0, ...times(14, (i) => 2 ** (i - 1)), Infinity];

describe("hard case 39: one log-normal, counted in buckets that double", () => {
  it.each([0, 1, 2, 3, 4])("is one component with the right quantiles, on draw %i", (seed) => {
    const values = generator(seed).normals(50_000, 3, 0.6).map(Math.exp);
    const { model } = select(histogramOf(values, DOUBLING), { family: logNormal() }).best;
    expect(model.k).toBe(1);
    expect(model.modes()).toHaveLength(1);
    const wanted = [0, 1.2816, 2.3263].map((z) => Math.exp(3 + 0.6 * z));
    expectClose(Array.from(model.quantile([0.5, 0.9, 0.99])), wanted, 0.02);
  });
});

describe("the forms agree", () => {
  const { data, options } = optimumNamed("log-normal histogram");
  const { edges, counts } = data;
  const expected = fit(data, options);

  it("a histogram, and its buckets as weighted intervals", () => {
    const intervals = { lower: edges.slice(0, -1), upper: edges.slice(1) };
    expect(fit(intervals, { ...options, sampleWeights: counts }).model).toEqual(expected.model);
  });

  it("a histogram, and one interval for each value, which fold", () => {
    const buckets = counts.flatMap((count, i) => times(count, () => i));
    const intervals = { lower: buckets.map((i) => edges[i]), upper: buckets.map((i) => edges[i + 1]) };
    const result = fit(intervals, options);
    expectClose([result.logLikelihood, result.bic], [expected.logLikelihood, expected.bic], 1e-9);
  });

  it("counts of any size or type, and counts times weights", () => {
    const huge = fit({ edges, counts: BigUint64Array.from(counts, (count: number) => BigInt(count * 1e6)) }, options);
    expectClose(huge.model.components, expected.model.components, 1e-5);
    const halved = fit(data, { ...options, sampleWeights: counts.map(() => 0.5) });
    expectClose(2 * halved.logLikelihood, expected.logLikelihood, 1e-9);
  });

  const patients = dataset("stanford2");
  const [days, censored] = [column(patients), patients.map(([, event]) => event === 0)];
  it.each([exponential(), weibull(), logNormal(), gamma(), normal()])(
    "censored rows and open ends: $name",
    (family) => {
      const intervals = { lower: days, upper: days.map((day, i) => (censored[i] ? Infinity : day)) };
      const flagged = fit(days, { family, k: 1, censored });
      expectClose(fit(intervals, { family, k: 1 }).logLikelihood, flagged.logLikelihood, 1e-8);
      expectClose(flagged.model.logDensity(intervals), flagged.model.logDensity(days, { censored }), 1e-12);
    },
  );

  it("the default family, a shared variance, and f32, which gives way", () => {
    const histogram = optimumNamed("normal histogram");
    expectClose(fit(histogram.data, { k: 2 }).logLikelihood, histogram.logLikelihood, 1e-9);
    const tied = fit(histogram.data, { family: normal({ equalVariance: true }), k: 2 });
    expect(tied.model.components[0].sd).toBe(tied.model.components[1].sd);
    const single = fit(histogram.data, { k: 2, precision: "f32" });
    expect(codesOf(single)).toEqual(["precision"]);
    expectClose(single.logLikelihood, histogram.logLikelihood, 1e-9);
  });

  it("a histogram far from 0", () => {
    const histogram = optimumNamed("normal histogram");
    const moved = { ...histogram.data, edges: histogram.data.edges.map((edge) => edge + 1.7e9) };
    expectClose(fit(moved, histogram.options).logLikelihood, histogram.logLikelihood, 1e-8);
  });
});

describe("scoring", () => {
  const model = new Mixture({
    family: logNormal(),
    weights: [0.5, 0.5],
    components: [0, 3].map((meanLog) => ({ meanLog, sdLog: 0.5 })),
  });

  it("labels each bucket, and gives one outside the support no probability", () => {
    const histogram = { edges: [-Infinity, 0, 4, Infinity], counts: [0, 3, 5] };
    expect(Array.from(model.predict(histogram)).slice(1)).toEqual([0, 1]);
    const logs = model.logDensity(histogram);
    expectClose(Array.from(logs), [-Infinity, Math.log(model.cdf(4)), Math.log(model.survival(4))], 1e-13);
    expectClose(model.logLikelihood(histogram), 3 * logs[1] + 5 * logs[2], 1e-13);
  });
});

describe("a user's family with a cdf", () => {
  const own = new Mixture({ family: rayleigh, weights: [0.3, 0.7], components: [{ scale: 0.01 }, { scale: 50 }] });
  const components = own.components.map(({ scale }) => ({ shape: 2, scale: scale * Math.SQRT2 }));
  const builtIn = new Mixture({ family: weibull(), weights: own.weights, components });

  it("answers as the built-in family of the same shape does, far into the tails", () => {
    const [places, shares] = [
      [1e-9, 0.02, 3, 80, 900],
      [0, 1e-12, 0.2, 0.9, 1 - 1e-12, 1],
    ];
    expectClose(own.cdf(places), builtIn.cdf(places), 1e-10);
    expectClose(own.survival(places), builtIn.survival(places), 1e-10);
    expectClose(own.hazard(places), builtIn.hazard(places), 1e-9);
    expectClose(own.quantile(shares), builtIn.quantile(shares), 1e-9);
    expectClose(own.modes(), builtIn.modes(), 1e-6);
  });

  it("is sampled by inverting it", () => {
    const { values } = own.sample(4000, { seed: 1 }).data;
    for (const p of [0.1, 0.5, 0.9]) {
      const x = builtIn.quantile(p);
      expect(values.filter((value) => value <= x).length / 4000).toBeCloseTo(p, 1);
    }
  });

  it("may be of counts, or start where a parameter says", () => {
    const geometric = defineFamily({
      name: "geometric",
      parameters: { p: "probability" },
      support: (x) => Number.isInteger(x) && x >= 0,
      logDensity: (x, { p }) => Math.log(p) + x * Math.log1p(-p),
      statistics: (x) => [x],
      maximize: ([mean]) => ({ p: 1 / (1 + mean) }),
      cdf: (x, { p }) => 1 - (1 - p) ** (x + 1),
    });
    // The counts that p = 1/2 expects.
    const { model } = fit({ edges: [-1, 0, 2, Infinity], counts: [400, 300, 100] }, { family: geometric, k: 1 });
    expectClose(model.components, [0.5], 1e-6);
    expect(model.quantile(0.9)).toBe(3);

    const pareto = defineFamily({
      name: "pareto",
      parameters: { least: "positive", shape: "positive" },
      logDensity: (x, { least, shape }) => (x < least ? -Infinity : Math.log(shape / x) + shape * Math.log(least / x)),
      statistics: (x) => [Math.log(x)],
      maximize: ([log], { least }) => ({ least, shape: 1 / (log - Math.log(least)) }),
      cdf: (x, { least, shape }) => 1 - (least / x) ** shape,
    });
    const tail = new Mixture({ family: pareto, weights: [1], components: [{ least: 100, shape: 2 }] });
    expectClose([tail.cdf(50), tail.quantile(0), tail.quantile(0.99), tail.survival(1e7)], [0, 100, 1000, 1e-10], 1e-9);
  });

  it("is needed, and is checked", () => {
    const { data } = optimumNamed("Rayleigh histogram");
    const fitted = (cdf) => () => fit(data, { family: defineFamily({ ...RAYLEIGH, cdf }), k: 1 });
    expectRefusal(fitted(undefined), "unsupported", /rayleigh/, /cdf/);
    expectRefusal(
      fitted(() => 2),
      "invalid-model",
      /cdf of rayleigh/,
    );
    expectRefusal(() => defineFamily({ ...RAYLEIGH, dimensions: 2 } as never), "invalid-option", /cdf/);
  });
});

describe("what the bins cannot determine", () => {
  const edges = [0, 1, 2, 3, 4, 5];
  it.each([
    ["one bucket", { edges, counts: [0, 90, 0, 0, 0] }, 1],
    ["two neighbouring buckets", { edges, counts: [0, 90, 40, 0, 0] }, 1],
    ["five buckets, for five parameters", { edges, counts: [5, 90, 40, 70, 8] }, 2],
    ["no value seen to start", { lower: times(5, () => -Infinity), upper: [1, 2, 3, 4, 5] }, 1],
    ["intervals with a point in common", { lower: [1, 2, 3, 4], upper: [6, 7, 8, 9] }, 1],
  ])("is refused: %s", (_, data, k) => {
    expectRefusal(() => fit(data, { family: normal(), k }), "too-few-rows", /cannot determine/);
  });

  it("ends a selection", () => {
    const { candidates } = select({ edges, counts: [5, 90, 40, 70, 8] }, { family: normal() });
    expect(candidates.map(({ error }) => error?.code)).toEqual([undefined, "too-few-rows"]);
  });

  it("is a warning where it concerns one component: within one bucket, or past the last edge", () => {
    const spike = { edges: times(13, (i) => i), counts: [5, 30, 100, 200, 100, 30, 5, 0, 0, 300, 0, 0] };
    const overflow = { edges: [0, 1, 2, 4, 8, 16, 32, Infinity], counts: [50, 300, 500, 200, 10, 0, 100] };
    for (const result of [fit(spike, { k: 2 }), fit(overflow, { family: logNormal(), k: 2 })])
      expect(result.warnings).toContainEqual({
        code: "not-identified",
        message: expect.stringMatching(/^Component 1 /),
      });
  });
});

describe("cumulative counts", () => {
  const { data, options } = optimumNamed("log-normal histogram");
  const totals = (counts) => counts.map((_, i) => counts.slice(0, i + 1).reduce((a, b) => a + b));

  it("get a warning, with an open last bucket or with room to spare", () => {
    expect(codesOf(fit(data, options))).toEqual([]);
    expect(codesOf(fit({ ...data, counts: totals(data.counts) }, options))).toContain("cumulative-counts");
    const closed = { edges: times(9, (i) => i), counts: totals([5, 80, 300, 90, 4, 0, 0, 0]) };
    expect(codesOf(select(closed, { family: normal() }).best)).toContain("cumulative-counts");
  });

  it("are not suspected of true histograms, even those that only rise", () => {
    const random = generator(reseeded(3));
    const values = random.normals(5000, 0, 1).map(Math.exp);
    const sorted = values.toSorted((a, b) => a - b);
    const edgesOf = [
      // Doubling buckets that stop short, so that the overflow is large.
      ...times(20, (top) => [0, ...times(8, (i) => 2 ** (i - 8 + top / 8)), Infinity]),
      [0, ...times(9, (i) => sorted[500 * i + 499]), Infinity],
    ];
    for (const edges of edgesOf) {
      const counts = Float64Array.from(histogramOf(values, edges).counts).filter(Boolean);
      expect(looksCumulative(counts, Infinity)).toBe(false);
    }
    expect(looksCumulative(Float64Array.from(times(200, (i) => 1000 * i + 500)), 1)).toBe(false);
  });
});

describe("rows that were each inspected once", () => {
  it.each([0, 1, 2, 3])("are fitted as well as from the truth, on draw %i", (draw) => {
    const seed = reseeded(draw);
    const components = [1, 2.6, 4].map((meanLog) => ({ meanLog, sdLog: 0.3 }));
    const init = new Mixture({ family: logNormal(), weights: [0.3, 0.4, 0.3], components });
    const { values } = init.sample(4000, { seed }).data;
    const random = generator(seed);
    const visits = values.map(() => Math.exp(5 * random.uniform()));
    const lower = visits.map((visit, i) => (values[i] > visit ? visit : 0));
    const data = { lower, upper: visits.map((visit, i) => (values[i] > visit ? Infinity : visit)) };
    const { logLikelihood } = fit(data, { family: logNormal(), k: 3 });
    expect(logLikelihood).toBeGreaterThan(fit(data, { init }).logLikelihood - 0.1);
  });
});

describe("bad input", () => {
  it.each([
    [{ edges: [0, 2, 1, 3], counts: [1, 1, 1] }, /edges\[1\] is 2 and edges\[2\] is 1/],
    [{ edges: [0, 1, 1, 3], counts: [1, 1, 1] }, /must rise/],
    [{ edges: [0, 1, 2], counts: [1, 1, 1] }, /one more than/],
    [{ edges: [0, 1, 2] }, /counts/],
    [{ edges: [0, 1, null], counts: [1, 1] }, /edges\[2\].*Infinity/],
    [{ edges: [0, 1, 2], counts: [1, -1] }, /counts\[1\].*negative/],
    [{ edges: [0, 1, 2], counts: [1, Infinity] }, /counts\[1\]/],
    [{ edges: [-2, 0, 1, 2, 3], counts: [1, 1, 1, 1] }, /Row 0 lies in \(-2, 0\].*above 0/],
    [[{ lower: 1, upper: 2 }], /intervals as \{ lower, upper \}, with an array/],
    [[[1, 2]], /intervals as \{ lower, upper \}/],
    [{ lower: [1], upper: [2], weights: [3] }, /sampleWeights/],
    [{ lower: [1], upper: [2], counts: [3] }, /sampleWeights/],
    [{ lower: [1, 5], upper: [2, 4] }, /Row 1 has lower 5 and upper 4/],
    [{ lower: [1, Infinity], upper: [2, Infinity] }, /Row 1/],
    [{ lower: [1, Number.NaN], upper: [2, 3] }, /lower\[1\]/],
    [{ lower: [1, 2], upper: [Infinity, Infinity] }, /Every row is censored/],
    [{ lower: [1, 2], upper: [2] }, /upper/],
    [{ lower: [1, -2], upper: [2, -2] }, /Row 1.*holds -2/],
  ])("%j", (data, pattern) => {
    expectRefusal(() => fit(data as never, { family: logNormal(), k: 1 }), "invalid-data", pattern);
  });

  it("names what cannot go with intervals", () => {
    const { data } = optimumNamed("normal histogram");
    const flags = data.counts.map(() => false);
    expectRefusal(() => fit({ edges: [0, 1], counts: [0] }, { k: 1 }), "too-few-rows");
    expectRefusal(() => fit({ lower: [2.2], upper: [2.8] }, { family: poisson(), k: 1 }), "invalid-data", /whole/);
    expectRefusal(() => fit(data, { k: 1, censored: flags }), "invalid-option", /censored/);
    expectRefusal(() => fit(data, { k: 1, missing: "marginalize" }), "unsupported", /marginalize/);
    expectRefusal(() => fit(data, { k: 1, family: categorical() }), "invalid-data", /one variable/);
    expectRefusal(() => fit([[1, 2]], { k: 1, family: gaussian(), censored: [true] }), "unsupported", /one variable/);
    expectRefusal(() => fitBayesian(data), "unsupported", /exact values/);
    for (const name of ["truncated", "censored"])
      expectRefusal(() => fitBayesian([1, 2], { [name]: [0, 1] }), "unsupported", new RegExp(`${name} rows.*select`));
    expectRefusal(() => combine(...([[normal(), uniform()]] as never as [never, never])), "invalid-option", /separate/);
    expectRefusal(() => online({ k: 1 }).update(data), "unsupported", /histograms/);
  });
});
