// Cases in which a search stops short of the optimum, or never stops. Options are the defaults.

import { randomLcg, randomPoisson } from "d3-random";
import { describe, expect, it } from "vitest";
import { unevenClusters } from "../bench/workloads.mjs";
import {
  bernoulli,
  fit,
  fitBayesian,
  gamma,
  logNormal,
  Mixture,
  multinomial,
  poisson,
  select,
  studentT,
  weibull,
} from "../src/index";
import { column, dataset, generator, times } from "./support/data";
import { codesOf } from "./support/expect";
import { roundGaussians } from "./support/models";
import { reseeded } from "./support/seeds";

const SEEDS = [1, 2];
const equal = (k) => times(k, () => 1 / k);

/** The default fit is within p / 20 nats, or 1 for a small model, of EM from the truth. */
function expectAsFromTruth(data, truth) {
  const found = fit(data, { k: truth.k, family: truth.family });
  const shortfall = fit(data, { init: truth }).logLikelihood - found.logLikelihood;
  expect(shortfall).toBeLessThan(Math.max(1, found.parameterCount / 20));
}

describe("32: forty clusters", () => {
  const { normals } = generator(32);
  const tables = {
    "on a line": times(40, (j) => normals(100, 8 * j)).flat(),
    "in the plane": dataset("labelled/forty").map((row) => row.slice(0, -1)),
  };
  describe.each(Object.keys(tables))("%s", (name) => {
    it.each(["bic", "icl"])("are found by select under %s", (criterion) => {
      expect(select(tables[name], { criterion }).best.model.k).toBe(40);
    });

    it("are found by fitBayesian", () => {
      expect(fitBayesian(tables[name]).model.k).toBe(40);
    });
  });
});

describe.each(SEEDS)("the optimum near the truth, seed %i", (seed) => {
  it("33: 18 equal clusters in 60,000 rows at d = 10", () => {
    const { normals } = generator(seed);
    const truth = roundGaussians(times(18, () => normals(10, 0, 1.5)));
    expectAsFromTruth(truth.sample(60_000, { seed: reseeded(seed) }).data, truth);
  });

  it("33: the same with uneven sizes and shapes", () => {
    const { data, truth } = unevenClusters({ n: 60_000, d: 10, k: 18, gap: 3.5, seed: reseeded(seed) });
    expectAsFromTruth(data, new Mixture(truth));
  });

  it.each([1, 2])("a narrow cluster within a wide one at d = %i", (d) => {
    const { blob } = generator(seed);
    const rows = [
      ...blob(
        480,
        times(d, () => 0),
        3,
      ),
      ...blob(
        120,
        times(d, () => 1),
        0.15,
      ),
    ];
    const { components } = fit(rows, { k: 2 }).model;
    expect(Math.min(...components.map(({ covariance }) => covariance[0][0]))).toBeLessThan(0.05);
  });

  it.each([gamma(), logNormal(), weibull()])("groups over several decades leave no $name component empty", (family) => {
    const { normals } = generator(seed);
    const values = times(5, (j) => normals(600, 1.2 * j, 0.25))
      .flat()
      .map(Math.exp);
    const { model, warnings } = fit(values, { k: 5, family });
    expect(warnings).toEqual([]);
    expect(Math.min(...model.weights)).toBeGreaterThan(0.15);
  });

  it.each([0, 1, 2, 3])("35: eight Cauchy clusters at d = 3, layout %i", (layout) => {
    const { normals } = generator(seed + 2 * layout);
    const scale = times(3, (a) => times(3, (b) => Number(a === b)));
    const components = times(8, () => ({ mean: normals(3, 0, 10), scale, degreesOfFreedom: 1 }));
    const truth = new Mixture({ family: studentT(), weights: equal(8), components });
    expectAsFromTruth(truth.sample(10_000, { seed: reseeded(seed + 2 * layout) }).data, truth);
  });

  it("35: short documents of 10 topics over 2,000 words", () => {
    const { normals } = generator(seed);
    const components = times(10, () => {
      const rates = normals(2000).map((z, word) => Math.exp(1.5 * z) / (word + 50));
      const total = rates.reduce((a, b) => a + b);
      return { probabilities: rates.map((rate) => rate / total) };
    });
    const truth = new Mixture({ family: multinomial({ trials: 20 }), weights: equal(10), components });
    expectAsFromTruth(truth.sample(2000, { seed: reseeded(seed) }).data, truth);
  });

  it("37: a fit of four classes on five items is converged only if a strict run gains no more", () => {
    const { uniform } = generator(seed);
    const probability = () => (uniform() < 0.3 ? 0.01 + 0.98 * Math.round(uniform()) : uniform());
    const components = times(4, () => ({ probabilities: times(5, probability) }));
    const truth = new Mixture({ family: bernoulli(), weights: [0.4, 0.3, 0.2, 0.1], components });
    const { data } = truth.sample(40_000, { seed: reseeded(seed) });
    const { model, logLikelihood, converged } = fit(data, { k: 4, family: bernoulli() });
    const gain = fit(data, { init: model, tolerance: 1e-9, maxIterations: 20_000 }).logLikelihood - logLikelihood;
    expect(converged ? gain : 0).toBeLessThan(0.05);
  });
});

it("34: select's winner on censored durations is fit's for that k", () => {
  const rows = dataset("stanford2");
  const censored = rows.map(([, event]) => event === 0);
  const { best } = select(column(rows), { families: [weibull()], censored });
  const alone = fit(column(rows), { k: best.model.k, family: weibull(), censored });
  expect(best.logLikelihood).toBeGreaterThan(alone.logLikelihood - 1e-4);
  expect(best.logLikelihood).toBeCloseTo(-858.76, 1);
});

describe("36: select on data that is no mixture warns that the family does not suit", () => {
  it("overdispersed counts", () => {
    const draw = randomPoisson.source(randomLcg(0.36));
    const counts = generator(36)
      .exponentials(10_000, 200)
      .map((mean) => draw(mean)());
    expect(codesOf(select(counts, { families: [poisson()] }))).toContain("unsuited-family");
  });

  it("Cauchy rows", () => {
    const { normal, normals } = generator(36);
    const rows = times(10_000, () => {
      const divisor = normal();
      return normals(2).map((value) => value / divisor);
    });
    expect(codesOf(select(rows))).toContain("unsuited-family");
  });
});
