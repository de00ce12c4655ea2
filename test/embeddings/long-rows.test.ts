// On long rows a factor analyser skips the components that cannot matter. Its results must still be the textbook's.

import fc from "fast-check";
import { expect, it } from "vitest";
import { fit, fitAsync, gaussian, Mixture, select } from "../../src/index";
import { generator, times } from "../support/data";
import { expectClose } from "../support/expect";
import { purity, textbook } from "../support/models";
import { factorClusters } from "./support";

const family = gaussian({ covariance: "factor" });
const dot = (a, b) => a.reduce((total, own, i) => total + own * b[i], 0);

/** Components that share their shape but for small changes, so that `apart` decides how much they overlap. */
function analysers(seed, k, d, rank, apart, uneven, scale = 1) {
  const { normal, normals, uniform } = generator(seed);
  const sds = times(d, () => scale * uneven ** uniform());
  const shared = times(d, () => normals(rank));
  const components = times(k, () => ({
    mean: sds.map((sd) => sd * normal(100, apart)),
    loadings: sds.map((sd, a) => shared[a].map((own) => sd * normal(own, 0.02))),
    variance: sds.map((sd) => sd * sd * (1 + 0.1 * uniform())),
  }));
  return new Mixture({ family, weights: times(k, () => 1 / k), components });
}

const shapes = [
  fc.nat(),
  fc.integer({ min: 3, max: 7 }),
  fc.integer({ min: 128, max: 139 }),
  fc.integer({ min: 1, max: 5 }),
];

it("gives the likelihood of the full matrices, at any overlap and scale", () => {
  const scales = [fc.constantFrom(0.1, 0.5, 0.8, 3, 1e5), fc.constantFrom(1, 1e4), fc.constantFrom(1e-40, 1, 1e40)];
  fc.assert(
    fc.property(...shapes, ...scales, (seed, ...shape) => {
      const init = analysers(seed, ...shape);
      const components = init.components.map(({ mean, loadings, variance }) => ({
        mean,
        covariance: loadings.map((row, a) => loadings.map((other, b) => dot(row, other) + (a === b ? variance[a] : 0))),
      }));
      const full = new Mixture({ weights: init.weights, components });
      const { data } = init.sample(301, { seed });
      data.values[0] *= 50;
      expectClose([...init.logDensity(data)], [...full.logDensity(data)], 1e-9, 100);
      const [ours, theirs] = [init, full].map((own) => fit(data, { init: own, ...textbook(0) }));
      expectClose(ours.logLikelihood, theirs.logLikelihood, 1e-10);
      const [step, fullStep] = [init, full].map((own) => fit(data, { init: own, ...textbook(1) }).model);
      expectClose(step.weights, fullStep.weights, 1e-9);
    }),
    { seed: 1, numRuns: 15 },
  );
});

it("takes the step that the kernel for f32 does", () => {
  fc.assert(
    fc.property(...shapes, fc.constantFrom(0.2, 1), (seed, ...shape) => {
      const init = analysers(seed, ...shape, 2);
      const { data } = init.sample(403, { seed });
      const options = { init, sampleWeights: times(403, (i) => i % 3), ...textbook(1) };
      const single = fit(data, { ...options, precision: "f32" });
      expect(single.warnings.map(({ code }) => code)).not.toContain("precision");
      expectClose(fit(data, options).model.components, single.model.components, 2e-3, 1);
    }),
    { seed: 1, numRuns: 10 },
  );
});

it("finds the rank and the clusters, the same on workers", async () => {
  const { rows, labels } = factorClusters(1, [600, 700, 500, 400], 131, 6);
  const { model } = fit(rows, { k: 4, family });
  expect([model.family.rank, purity([...model.predict(rows)], labels)]).toEqual([6, 1]);
  expect((await fitAsync(rows, { k: 4, family, threads: 2 })).model).toEqual(model);
});

it.each([1, 2])("spends no factor on the lines between clusters, so select finds them all (seed %i)", (seed) => {
  const { rows } = factorClusters(
    seed,
    times(20, (j) => 50 + 3 * j),
    40,
    2,
  );
  const { model } = select(rows, { family }).best;
  expect(model.k).toBe(20);
  expect([2, 3]).toContain(model.family.rank);
});
