import { expect, it } from "vitest";
import { unevenClusters } from "../bench/workloads.mjs";
import { exponential, fit, gaussian, normal, select } from "../src/index";
import { dataset, generator } from "./support/data";
import { codesOf, expectClose, expectRefusal } from "./support/expect";
import { COVARIANCES } from "./support/models";
import { reseeded } from "./support/seeds";

const faithful = dataset("faithful");

it("lists every family with every k, and agrees with mclust that Old Faithful is three tied components", () => {
  const families = COVARIANCES.map((covariance) => gaussian({ covariance }));
  const { best, candidates } = select(faithful, { families, k: [3, 1, 2, 4] });
  expect(candidates.map(({ family, k }) => [family, k])).toEqual(
    families.flatMap((family) => [1, 2, 3, 4].map((k) => [family, k])),
  );
  expect(best.model).toMatchObject({ k: 3, family: { covariance: "tied" } });
  expect(best.logLikelihood).toBeCloseTo(-1126.3159, 3);
  expect(candidates.find(({ result }) => result === best).score).toBe(
    Math.min(...candidates.map(({ score }) => score)),
  );
});

it("scores an ordinary fit by the criterion itself", () => {
  for (const criterion of ["bic", "aic", "icl"]) {
    const { score, result } = select(faithful, { k: [2], criterion }).candidates[0];
    const { values } = result.model.responsibilities(faithful);
    const ambiguity = faithful.reduce((sum, _, i) => sum - Math.log(Math.max(values[2 * i], values[2 * i + 1])), 0);
    expectClose(score, { bic: result.bic, aic: result.aic, icl: result.bic + 2 * ambiguity }[criterion], 1e-12);
  }
});

it("ICL merges overlapping components that BIC keeps", () => {
  const { normals } = generator(1);
  const data = [...normals(1500), ...normals(1500, 2.5)];
  expect(["bic", "icl"].map((criterion) => select(data, { criterion }).best.model.k)).toEqual([2, 1]);
});

it("with no k, grows from 1 and stops a few past the best", () => {
  const { best, candidates, warnings } = select(faithful);
  expect(candidates.map(({ k }) => k)).toEqual([1, 2, 3, 4, 5]);
  expect([best.model.k, ...warnings]).toEqual([2]);
});

it("lists a family that refuses the data, and goes on", () => {
  const data = generator(2).normals(80);
  const selection = select(data, { families: [exponential(), normal()], k: { max: 2 } });
  expect(selection.candidates.map(({ error }) => error?.code)).toEqual([
    "invalid-data",
    "invalid-data",
    undefined,
    undefined,
  ]);
  expect(String(selection)).toMatch(
    /exponential\s+1\s+failed: Row \d+.*\n(.*\n)*\s+normal\s+1\s+([\d.]+\s+)+0\.00\s+best/,
  );
  expectRefusal(() => select(data, { families: [exponential()] }), "invalid-data", /0 or more/);
});

it("on large data, the winner is the fit that fit() gives, polished to the end", () => {
  const { blob } = generator(3);
  const rows = [...blob(20_000, [0, 0]), ...blob(15_000, [3, 0]), ...blob(5000, [0, 4])];
  const selection = select(rows);
  expect([selection.best.model.k, selection.best.converged, ...codesOf(selection)]).toEqual([3, true]);
  expect(selection.best.logLikelihood).toBeCloseTo(fit(rows, { k: 3 }).logLikelihood, 2);
});

it.each([
  [{ k: [] }, /non-empty/],
  [{ k: { min: 3, max: 2 } }, /k\.max/],
  [{ k: { from: 1 } }, /"from"/],
  [{ families: gaussian() }, /array/],
  [{ criterion: "BIC" }, /"bic"/],
  [{ init: null }, /"init"/],
])("bad options are refused by name (%#)", (options, cause) => {
  expectRefusal(() => select(faithful, options), "invalid-option", cause);
});

it("says when a family took no part, and needs no warning where the rows are few", () => {
  const { blob, normals } = generator(5);
  const skipped = select([...normals(60), -1], { families: [exponential(), normal()] });
  expect(codesOf(skipped)).toEqual(["family-skipped"]);
  expect(JSON.stringify(skipped.candidates[0])).toMatch(/0 or more/);
  const centre = normals(24);
  const [one, two] = [blob(200, centre), [...blob(100, centre), ...blob(100, normals(24))]];
  const found = [one, two].map((rows) => select(rows, { k: [1, 2, 3] }));
  expect(found.map((selection) => [selection.best.model.k, ...codesOf(selection)])).toEqual([[1], [2]]);
});

it("a MixtureError from the user's own callback ends the sweep, and is not taken for a failed candidate", () => {
  const onIteration = ({ model }) => model.k === 2 && model.predict([[1, 2, 3]]);
  expectRefusal(() => select(faithful, { onIteration }), "invalid-data", /3 variables/);
});

it("on large data, finishes the winner and spares the candidates that cannot win", () => {
  const { data } = unevenClusters({ n: 60_000, d: 2, k: 4, gap: 4, seed: reseeded(1) });
  const families = ["full", "spherical", "diagonal"].map((covariance) => gaussian({ covariance }));
  const { best, candidates } = select(data, { families, k: [3, 4, 5] });
  expect(best.model).toMatchObject({ k: 4, family: { covariance: "full" } });
  expect(best.converged).toBe(true);
  expect(best.logLikelihood).toBeGreaterThan(fit(data, { k: 4 }).logLikelihood - 0.01);
  for (const { result } of candidates)
    expect(result.logLikelihood / result.model.logLikelihood(data)).toBeCloseTo(1, 12);
  const hopeless = candidates.filter(({ result }) => result.logLikelihood < best.logLikelihood - 3000);
  expect(hopeless.length).toBeGreaterThan(0);
  for (const { family, result } of hopeless) if (family !== families[0]) expect(result.iterations).toBeLessThan(8);
});

it.each([1, 2, 3, 4, 5, 6])(
  "gives a rare cluster that the sample may lack one component, and no spare (seed %i)",
  (seed) => {
    const { blob } = generator(60 + 1009 * seed);
    const rows = [...blob(60_000, [0, 0]), ...blob(60, [14, -9]), ...blob(60_000, [5, 5])];
    const { weights } = select(rows).best.model;
    expect(weights.map((weight) => Math.round(weight * rows.length) < 100)).toEqual([false, false, true]);
  },
);

it.each([
  [100, 100],
  [1000, 1e4],
  [10_000, 30],
])("gives one outlier among three clusters of %i a component, at a distance of %d", (size, far) => {
  for (const seed of [1, 2, 3, 4]) {
    const { blob } = generator(seed);
    const rows = [...blob(size, [0, 0]), ...blob(size, [8, 0]), ...blob(size, [0, 8]), [far, -far]];
    const { k, weights } = select(rows).best.model;
    expect(k).toBe(4);
    expect(weights[3] * rows.length).toBeCloseTo(1, 3);
  }
});
