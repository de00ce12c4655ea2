import { describe, expect, it } from "vitest";
import { familyFromJSON } from "../../src/families/registry";
import { combine, fit, gaussian, Mixture, select, uniform } from "../../src/index";
import { dataset, times } from "../support/data";
import { expectClose, expectRising } from "../support/expect";
import { reseeded } from "../support/seeds";
import { fixture, OPTIMA } from "./support";

const references = fixture("references");

describe("the log-probability of an interval is mpmath's, however narrow or far out", () => {
  it.each(fixture("probabilities"))("$family $component", ({ family, component, lower, upper, logs }) => {
    const model = new Mixture({ family: familyFromJSON({ name: family }), weights: [1], components: [component] });
    expectClose(Array.from(model.logDensity({ lower, upper })), logs, family === "beta" ? 1e-11 : 1e-12, 1);
  });
});

describe("fits reach the maximum that SciPy finds of the exact likelihood", () => {
  it.each(OPTIMA)("$name", ({ data, options, logLikelihood, weights, parameters }) => {
    for (const own of [{}, { shrinkage: 0, seed: 1 }]) {
      const result = fit(data, { ...options, ...own });
      expect(result).toMatchObject({ converged: true, shrunk: false });
      expect(Math.abs(result.logLikelihood - logLikelihood)).toBeLessThan(1e-4);
      expectRising(result.history);
      const { model } = fit(data, { ...options, init: result.model, tolerance: 1e-10 });
      expectClose([model.weights, model.components], [weights, parameters], 1e-4, 1);
    }
  });
});

describe("one component is survreg's fit", () => {
  const { lower, upper, survreg } = references;
  it.each(Object.keys(survreg))("%s", (name) => {
    const { model, logLikelihood } = fit({ lower, upper }, { family: familyFromJSON({ name }), k: 1 });
    expectClose(logLikelihood, survreg[name].logLikelihood, 1e-9);
    expectClose(model.components, survreg[name].parameters, 1e-5);
  });
});

describe("the chevron's background", () => {
  const points = dataset("chevron").map((row) => row.slice(1));

  it.each(references.chevron)(
    "is fitted at least as well as by mclust: $clusters $covariance",
    ({ clusters, covariance, logLikelihood, withOwnVolume }) => {
      for (const seed of times(clusters < 3 ? 4 : 12, reseeded)) {
        const result = fit(points, { family: combine(gaussian({ covariance }), uniform()), k: clusters + 1, seed });
        expect(result.logLikelihood).toBeGreaterThanOrEqual(Math.max(logLikelihood, withOwnVolume));
      }
    },
  );

  it("leaves the two arms for select to find", () => {
    const { best, candidates } = select(points, { family: combine(gaussian(), uniform()) });
    expect(candidates[0].k).toBe(2);
    expect(best.model.components.map(Object.keys)).toEqual([
      ["mean", "covariance"],
      ["mean", "covariance"],
      ["min", "max"],
    ]);
  });
});
