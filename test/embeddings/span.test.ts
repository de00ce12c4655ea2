// With fewer rows than variables the default family works in the rows' span. Its results must be those of the matrices.

import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fit, fitAsync, fitChunks, gaussian, Mixture, select } from "../../src/index";
import { generator, times } from "../support/data";
import { codesOf, expectClose } from "../support/expect";
import { purity } from "../support/models";
import { factorClusters } from "./support";

/** A floor that never acts, but that only the matrices can apply. */
const BY_MATRICES = { minVariance: 1e-300 };
const { rows, labels } = factorClusters(1, [12, 18, 15], 70, 2);

describe("the fit in the rows' span", () => {
  it.each([
    ["full", 3],
    ["tied", 3],
    ["full", 1],
  ])("is the fit by matrices: %s, k = %i", (covariance, k) => {
    const options = { k, family: gaussian({ covariance }) };
    const [ours, theirs] = [fit(rows, options), fit(rows, { ...options, ...BY_MATRICES })];
    expectClose(ours.model.weights, theirs.model.weights, 1e-9);
    // The matrices keep 18 parts in a million of each component's own scatter.
    expectClose(ours.model.components, theirs.model.components, 1e-3, 1);
    expectClose(ours.logLikelihood, theirs.logLikelihood, 1e-4);
    expect([ours.shrinkage, ours.parameterCount, ours.converged]).toEqual([
      theirs.shrinkage,
      theirs.parameterCount,
      true,
    ]);
  });

  it("scores new rows as the saved model does, with weights, rounding and a constant column", () => {
    fc.assert(
      fc.property(fc.nat(), fc.integer({ min: 64, max: 90 }), fc.integer({ min: 1, max: 4 }), (seed, d, k) => {
        const all = factorClusters(seed, [20, 20], d, 1).rows.map((row) => [7, ...row.map(Math.round)]);
        const fitted = all.filter((_, i) => i % 4 > 0);
        const sampleWeights = fitted.map((_, i) => i % 3);
        const result = fit(fitted, { k, sampleWeights });
        const saved = Mixture.fromJSON(JSON.stringify(result.model));
        expectClose([...result.model.logDensity(all)], [...saved.logDensity(all)], 1e-8);
        expectClose(result.logLikelihood, saved.logLikelihood(fitted, { sampleWeights }), 1e-8);
        expect(result.warnings.map(({ message }) => message).join()).toMatch(/constant in column 0/);
      }),
      { seed: 1, numRuns: 12 },
    );
  });

  it("gives an ordinary, frozen Mixture", () => {
    const result = fit(rows, { k: 3, precision: "f32" });
    const { model } = result;
    expect(model).toBeInstanceOf(Mixture);
    expect([model, model.weights, model.components[0].covariance[0]].every(Object.isFrozen)).toBe(true);
    expect(model).toEqual(new Mixture({ ...model }));
    expect(model.marginal([0, 1]).components[2].covariance[0][1]).toBe(model.components[2].covariance[1][0]);
    expect(codesOf(result)).toEqual(["few-rows"]);
  });

  it("is the same on workers and in chunks", async () => {
    const { model, logLikelihood } = fit(rows, { k: 3 });
    expect((await fitAsync(rows, { k: 3, threads: 2 })).model.components).toEqual(model.components);
    const chunked = await fitChunks(() => [rows.slice(0, 20), rows.slice(20)], { k: 3 });
    expectClose(chunked.logLikelihood, logLikelihood, 1e-9);
  });

  it("lets select find the clusters", () => {
    const { blob, normals } = generator(1);
    const wide = times(4, () => blob(20, normals(300), 0.7)).flat();
    const { model } = select(wide).best;
    expect([
      model.k,
      purity(
        [...model.predict(wide)],
        times(80, (i) => Math.floor(i / 20)),
      ),
    ]).toEqual([4, 1]);
    expect(purity([...fit(rows, { k: 3 }).model.predict(rows)], labels)).toBe(1);
  });
});

it.each(["full", "diagonal"])("gives a few long rows their own clusters' widths: %s", (covariance) => {
  const { normals } = generator(2);
  const sds = [1, 1.5, 2];
  const long = sds.flatMap((sd, j) => times(12, () => normals(400, 5 * j, sd)));
  const widths = fit(long, { k: 3, family: gaussian({ covariance }) })
    .model.components.map((own) => own.variance ?? own.covariance.map((row, a) => row[a]))
    .map((variances) => Math.sqrt(variances.reduce((a, b) => a + b)))
    .sort((a, b) => a - b);
  // The prior draws them together a little.
  expect(widths[2] / widths[0]).toBeGreaterThan(1.7);
  expect(widths[2] / widths[0]).toBeLessThan(2.1);
});

it.each([1, 2, 3])("finds wide clusters beside narrow ones among a few long rows (seed %i)", (seed) => {
  const { normal, normals } = generator(seed);
  const long = times(8, (j) => {
    const centre = normals(400, 0, 0.7);
    return times(15, () => centre.map((own) => normal(own, 3 ** (j / 7 - 0.5))));
  }).flat();
  const found = [...fit(long, { k: 8 }).model.predict(long)];
  expect(
    purity(
      found,
      times(120, (i) => Math.floor(i / 15)),
    ),
  ).toBe(1);
});
