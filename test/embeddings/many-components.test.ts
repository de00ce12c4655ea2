// A pass with many components skips those that cannot matter. Its sums must still be those of the textbook.

import fc from "fast-check";
import { expect, it } from "vitest";
import { fit, fitAsync, gaussian, Mixture, vonMisesFisher } from "../../src/index";
import { mergeByWard } from "../../src/wasm/ward";
import { generator, times } from "../support/data";
import { expectClose } from "../support/expect";
import { purity, textbook } from "../support/models";
import { toUnit } from "./support";

const diagonal = gaussian({ covariance: "diagonal" });
const total = (values) => values.reduce((a, b) => a + b, 0);

/** One EM step from `init`, against the responsibilities that scoring gives, which skips nothing. */
function expectExactStep(init, data, sampleWeights) {
  const { k, dimensions: d } = init;
  const { values: shares } = init.responsibilities(data);
  const { logLikelihood, entropy } = fit(data, { init, sampleWeights, ...textbook(0) });
  expectClose(logLikelihood, init.logLikelihood(data, { sampleWeights }), 1e-12);
  const surprises = shares.map(
    (share, cell) => share && -sampleWeights[Math.floor(cell / k)] * share * Math.log(share),
  );
  expectClose(entropy, total(surprises), 1e-7, 1);
  const { model } = fit(data, { init, sampleWeights, ...textbook(1) });
  for (let j = 0; j < k; j++) {
    const own = sampleWeights.map((weight, i) => weight * shares[i * k + j]);
    expectClose(model.weights[j], total(own) / total(sampleWeights), 1e-9, 1e-6);
    if (model.weights[j] < 1e-3) continue;
    const average = (term) => total(own.map((weight, i) => weight * term(i))) / total(own);
    const mean = times(d, (a) => average((i) => data.values[i * d + a]));
    const { direction, variance } = model.components[j];
    if (direction) expectClose(direction, toUnit(mean), 1e-9, 1);
    else expectClose(model.components[j].mean, mean, 1e-9, 1);
    if (init.family === diagonal)
      expectClose(
        variance,
        times(d, (a) => average((i) => (data.values[i * d + a] - mean[a]) ** 2)),
        1e-6,
        1e-3,
      );
  }
}

const shapes = [fc.nat(), fc.integer({ min: 32, max: 70 }), fc.integer({ min: 8, max: 21 })];

it("loses nothing of a pass, whether components overlap or lie far apart, at any mix of scales", () => {
  fc.assert(
    fc.property(
      ...shapes,
      fc.constantFrom(1, 2, 5, 300, 1e6),
      fc.constantFrom(1, 3, 1e3),
      fc.boolean(),
      (seed, k, d, apart, uneven, round) => {
        const { normals, uniform } = generator(seed);
        const components = times(k, () => {
          const common = uneven ** uniform();
          return { mean: normals(d, 50, apart), variance: times(d, () => (round ? common : uneven ** uniform())) };
        });
        const family = round ? gaussian({ covariance: "spherical" }) : diagonal;
        const init = new Mixture({ family, weights: times(k, (j) => (j === 3 ? 0 : 1 / (k - 1))), components });
        const { data } = init.sample(20 * k + 3, { seed });
        data.values[5 * d] += 1e4 * apart;
        expectExactStep(
          init,
          data,
          times(20 * k + 3, (i) => (i === 5 ? 1 : i % 4)),
        );
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

it("loses nothing of a pass over directions", () => {
  fc.assert(
    fc.property(...shapes, fc.constantFrom(5, 200, 1e4, 1e7), fc.boolean(), (seed, k, d, usual, background) => {
      const { normals, uniform } = generator(seed);
      const components = times(k, (j) => ({
        direction: toUnit(normals(d)),
        concentration: background && j === 0 ? 0 : usual * (1 + 2 * uniform()),
      }));
      const init = new Mixture({ family: vonMisesFisher(), weights: times(k, () => 1 / k), components });
      expectExactStep(
        init,
        init.sample(20 * k, { seed }).data,
        times(20 * k, (i) => i % 3),
      );
    }),
    { seed: 1, numRuns: 20 },
  );
});

it("loses nothing of a pass where components have a few close neighbours each, in few variables or many", () => {
  fc.assert(
    fc.property(
      fc.nat(),
      fc.constantFrom(2, 3, 9, 40),
      fc.constantFrom(1, 4, 9),
      fc.constantFrom(1, 2, 30),
      (seed, d, near, uneven) => {
        const { normals, uniform } = generator(seed);
        const k = 130;
        const centres = times(26, () => normals(d, 0, 3000));
        const components = times(k, (j) => ({
          mean: centres[j % 26].map((own) => own + normals(1, 0, (3 * near) / Math.sqrt(d))[0]),
          variance: times(d, () => uneven ** uniform()),
        }));
        const sizes = times(k, (j) => (j === 3 ? 0 : 2 ** uniform()));
        const init = new Mixture({ family: diagonal, weights: sizes.map((size) => size / total(sizes)), components });
        const { data } = init.sample(20 * k, { seed });
        // Rows in the tails read further down the lists, or beyond them.
        for (let i = 0; i < 20 * k; i += 7) data.values[i * d] += 12 * uniform() * Math.sqrt(uneven);
        expectExactStep(
          init,
          data,
          times(20 * k, (i) => i % 4),
        );
      },
    ),
    { seed: 1, numRuns: 20 },
  );
});

it("merges groups as Ward's method does when every pair is tried", () => {
  fc.assert(
    fc.property(fc.nat(), fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 5 }), (seed, k, d) => {
      const { blob, uniform } = generator(seed);
      const rows = blob(
        30,
        times(d, () => 0),
      );
      const weights = rows.map(() => 0.1 + uniform());
      const scatter = (group) => {
        const weigh = (term) => total(group.map((i) => weights[i] * term(rows[i])));
        return total(times(d, (a) => weigh((row) => row[a] ** 2) - weigh((row) => row[a]) ** 2 / weigh(() => 1)));
      };
      let groups = rows.map((_, i) => [i]);
      while (groups.length > k) {
        const pairs = groups.flatMap((a, i) =>
          groups.slice(0, i).map((b) => ({ a, b, cost: scatter([...a, ...b]) - scatter(a) - scatter(b) })),
        );
        const { a, b } = pairs.reduce((best, pair) => (pair.cost < best.cost ? pair : best));
        groups = [...groups.filter((group) => group !== a && group !== b), [...a, ...b]];
      }
      const sums = Float64Array.from(rows.flatMap((row, i) => [...row, 1].map((value) => weights[i] * value)));
      const labels = [...mergeByWard({ labels: Float64Array.from(rows.keys()), sums }, 30, k)];
      expect([
        new Set(labels).size,
        purity(
          labels,
          rows.map((_, i) => groups.findIndex((group) => group.includes(i))),
        ),
      ]).toEqual([k, 1]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

it.each([1, 2])("finds 300 clusters of uneven sizes, the same on workers (seed %i)", async (seed) => {
  const { normals, uniform } = generator(seed);
  const sizes = times(300, () => 8 ** uniform());
  const components = sizes.map(() => ({ mean: normals(16, 0, 4), variance: times(16, () => 0.5 + uniform()) }));
  const truth = new Mixture({ family: diagonal, weights: sizes.map((size) => size / total(sizes)), components });
  const { data, labels } = truth.sample(30_000, { seed });
  const { model } = fit(data, { k: 300, family: diagonal });
  expect(purity([...model.predict(data)], [...labels])).toBeGreaterThan(0.999);
  expect((await fitAsync(data, { k: 300, family: diagonal, threads: 2 })).model).toEqual(model);
});
