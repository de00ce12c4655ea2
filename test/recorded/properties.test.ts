import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { emissionOf } from "../../src/contract/family";
import { nodesWithin } from "../../src/families/user/quadrature";
import { combine, fit, Mixture, pointMass, summarize, uniform } from "../../src/index";
import { packedModel } from "../../src/model/mixture";
import { generator } from "../support/data";
import { expectClose, expectRising } from "../support/expect";
import { reseeded } from "../support/seeds";
import { between, COMPONENTS, mixturesOf, positive } from "./mixtures";

const settings = { seed: reseeded(16), numRuns: 40 };

/** Rising edges at random quantiles, open at both ends. */
function edgesOf(model, seed, count) {
  const { uniform: draw } = generator(seed);
  const inner = Array.from({ length: count }, () => model.quantile(0.001 + 0.998 * draw()));
  return [-Infinity, ...new Set(inner.sort((a, b) => a - b)), Infinity];
}

describe.each(Object.keys(COMPONENTS))("%s", (name) => {
  it("gives buckets the probabilities of its cdf, which sum to 1", () => {
    const check = (model, seed) => {
      const edges = edgesOf(model, seed, 12);
      const masses = model.logDensity({ edges, counts: edges.slice(1).fill(1) }).map(Math.exp);
      const cumulative = model.cdf(edges);
      expectClose(
        masses,
        masses.map((_, i) => cumulative[i + 1] - cumulative[i]),
        1e-11,
        1,
      );
      expectClose(
        masses.reduce((a, b) => a + b),
        1,
        1e-11,
      );
    };
    fc.assert(fc.property(mixturesOf(name, 2), fc.nat(1e6), check), settings);
  });

  it("stays where it is, given the counts that it expects, with or without truncation", () => {
    const check = (init, seed, cut) => {
      const all = edgesOf(init, seed, 40);
      const edges = cut ? all.slice(1) : all;
      const counts = init.logDensity({ edges, counts: edges.slice(1).fill(1) }).map((log) => 1e6 * Math.exp(log));
      fc.pre(counts.filter((count) => count > 1).length > 8);
      // Half a step up, so that a count at the first edge is outside, as it is of the first bucket.
      const low = edges[0] + (name === "poisson" || name === "negativeBinomial" ? 0.5 : 0);
      const options = { init, truncated: [low, Infinity], maxIterations: 1, tolerance: 0, accelerate: false } as const;
      const { model } = fit({ edges, counts }, options);
      expectClose([model.weights, model.components], [init.weights, init.components], 1e-6, 1e-2);
    };
    fc.assert(fc.property(mixturesOf(name, 2), fc.nat(1e6), fc.boolean(), check), settings);
  });

  it("climbs at every step, on the buckets of another model's draws", () => {
    const check = (truth, seed) => {
      const edges = edgesOf(truth, seed, 30);
      const counts = edges.slice(1).fill(0);
      for (const x of truth.sample(500, { seed }).data.values) counts[edges.findIndex((edge) => x <= edge) - 1]++;
      fc.pre(counts.filter(Boolean).length > 8);
      const options = { init: truth, maxIterations: 8, tolerance: 0, accelerate: false };
      const result = fit({ edges, counts }, options);
      expect(result.logLikelihood).toBeGreaterThan(truth.logLikelihood({ edges, counts }));
      // The other families' M-steps are Newton's, and may overshoot.
      if (!["weibull", "studentT", "negativeBinomial"].includes(name)) expectRising(result.history);
    };
    fc.assert(fc.property(mixturesOf(name, 2), fc.nat(1e6), check), { ...settings, numRuns: 15 });
  });
});

// The Weibull's statistics stand only for its gradient, which the fixed points above check.
describe.each(Object.keys(COMPONENTS).filter((name) => name !== "weibull"))("the wasm kernel of %s", (name) => {
  it("expects the statistics that the quadrature for users' families does", () => {
    const check = (model, share, width) => {
      const lower = model.quantile(share);
      const reach = lower + width * (model.quantile(0.75) - model.quantile(0.25));
      // Nodes that are doubles cannot stand for a beta's probability next to 1.
      const upper = name === "beta" ? Math.min(reach, 1 - 1e-6) : reach;
      const { values, logMasses } = nodesWithin(
        emissionOf(model.family).distribution(packedModel(model), 0),
        lower,
        upper,
      );
      fc.pre(values.length > 0);
      const masses = logMasses.map(Math.exp);
      const total = masses.reduce((a, b) => a + b);
      const spread = summarize(model, values, { sampleWeights: masses.map((mass) => mass / total) });
      expectClose(summarize(model, { lower: [lower], upper: [upper] }).statistics, spread.statistics, 1e-9, 1e-3);
    };
    const shares = fc.oneof(
      positive(1e-12, 0.5),
      positive(1e-12, 0.5).map((p) => 1 - p),
    );
    const widths = fc.oneof(positive(1e-6, 30), fc.constant(Infinity));
    fc.assert(fc.property(mixturesOf(name, 1), shares, widths, check), { ...settings, numRuns: 200 });
  });
});

describe("a combined model", () => {
  it("is the weighted sum of its families, at values and on intervals", () => {
    const check = (main, share, seed) => {
      const box = { min: -1, max: main.quantile(0.9) };
      const flat = new Mixture({ family: uniform(), weights: [1], components: [box] });
      const model = new Mixture({
        family: combine(main.family, pointMass(0), uniform()),
        weights: [share / 2, share / 2, (1 - share) / 2, (1 - share) / 2],
        components: [...main.components, { value: 0 }, box],
      });
      const edges = edgesOf(main, seed, 6);
      for (const data of [main.sample(20, { seed }).data, { edges, counts: edges.slice(1).fill(1) }]) {
        const [own, background] = [main, flat].map((part) => part.logDensity(data).map(Math.exp));
        const atom = (i) => Number("edges" in data && i === 0);
        const sum = own.map((mass, i) => share * mass + ((1 - share) * (background[i] + atom(i))) / 2);
        expectClose(model.logDensity(data).map(Math.exp), sum, 1e-11);
      }
    };
    const mains = fc.oneof(...["logNormal", "gamma", "weibull", "beta"].map((name) => mixturesOf(name, 2)));
    fc.assert(fc.property(mains, between(0.1, 0.9), fc.nat(1e6), check), settings);
  });
});
