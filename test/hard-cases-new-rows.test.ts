// Cases in which the highest likelihood on the fitted rows is a poor model. Options are the defaults.

import { describe, expect, it } from "vitest";
import { accuracy, mean } from "../bench/quality/measures.mjs";
import { readTable, splitsOf } from "../bench/quality/tables.mjs";
import { defineFamily, exponential, fit, gaussian, normal, select } from "../src/index";
import { dataset, generator, times } from "./support/data";
import { purity } from "./support/models";

const SEEDS = [1, 2, 3];

/** Clusters of the given sizes about centres drawn from N(`middle`, `apart`), with each row's label. */
function clusters(seed, sizes, d, middle, apart, sd) {
  const { blob, normals } = generator(seed);
  const rows = sizes.flatMap((size) => blob(size, normals(d, middle, apart), sd));
  return { rows, labels: sizes.flatMap((size, j) => times(size, () => j)) };
}

function agreement({ rows, labels }) {
  const { model } = fit(rows, { k: Math.max(...labels) + 1 });
  return purity([...model.predict(rows)], labels);
}

describe.each(SEEDS)("few rows, seed %i", (seed) => {
  it.each([[[6, 6]], [[10, 10, 10]]])("26: clusters of %j rows at d = 10 are told apart", (sizes) => {
    expect(agreement(clusters(seed, sizes, 10, 5, 2, 0.25))).toBe(1);
  });

  it("31: select finds 12 clusters in 400 rows at d = 10", () => {
    const sizes = times(12, (j) => (j < 8 ? 33 : 34));
    expect(select(clusters(seed, sizes, 10, 0, 3, 1).rows).best.model.k).toBe(12);
  });
});

it.each([384, 1536])("26: 100 unit vectors at d = %i fall in their 4 clusters", { timeout: 120_000 }, (d) => {
  const { rows, labels } = clusters(d, [25, 25, 25, 25], d, 0, 1, 0.7);
  const unit = rows.map((row) => row.map((value, _, all) => value / Math.hypot(...all)));
  expect(agreement({ rows: unit, labels })).toBe(1);
});

describe.each(SEEDS)("an unrelated column of few values, seed %i", (seed) => {
  const poisson = (uniform, mean) => {
    let count = 0;
    for (let product = uniform(); product > Math.exp(-mean); product *= uniform()) count++;
    return count;
  };
  const columns = {
    "a small count": (uniform) => poisson(uniform, 0.3),
    "a coin": (uniform) => Number(uniform() < 0.5),
    "a rare flag": (uniform) => Number(uniform() < 0.1),
    "a count with many zeros": (uniform) => (uniform() < 0.2 ? poisson(uniform, 2) : 0),
    "a wide count with many zeros": (uniform) => (uniform() < 0.2 ? poisson(uniform, 5) : 0),
  };
  it.each(Object.keys(columns))("27: the clusters follow the measurements beside %s", (name) => {
    const { normal, uniform } = generator(seed);
    const labels = times(300, (i) => i % 3);
    const rows = labels.map((label) => [...times(3, (a) => normal(a === label ? 5 : 0)), columns[name](uniform)]);
    expect(agreement({ rows, labels })).toBeGreaterThan(0.98);
  });
});

it("28: two components for 100 values of one normal make no sliver in 98 trials of 100", () => {
  const slivers = times(100, (seed) => fit(generator(seed).normals(100), { k: 2, family: normal() })).filter(
    ({ model }) => model.components.some(({ sd }) => sd < 0.05),
  );
  expect(slivers.length).toBeLessThanOrEqual(2);
});

it.each(SEEDS)("29: one exponential, rounded to whole numbers, is one exponential (seed %i)", (seed) => {
  const { model } = select(generator(seed).exponentials(2000, 2).map(Math.round), {
    families: [exponential(), normal()],
  }).best;
  expect([model.familyName, model.k]).toEqual(["exponential", 1]);
});

describe("30: regression lines through defineFamily", () => {
  const line = defineFamily({
    name: "line",
    dimensions: 2,
    parameters: { intercept: "real", slope: "real", sd: "positive" },
    logDensity: ([x, y], { intercept, slope, sd }) =>
      -Math.log(sd * Math.sqrt(2 * Math.PI)) - ((y - intercept - slope * x) / sd) ** 2 / 2,
    statistics: ([x, y]) => [x, y, x * x, x * y, y * y],
    maximize([x, y, xx, xy, yy]) {
      const slope = (xy - x * y) / (xx - x * x);
      return { intercept: y - slope * x, slope, sd: Math.sqrt(yy - y * y - slope * (xy - x * y)) };
    },
  });

  it.each(SEEDS)("puts no line through two points (seed %i)", (seed) => {
    const rows = dataset("co2");
    const { model } = fit(rows, { k: 2, family: line, seed });
    expect(Math.min(...model.weights) * rows.length).toBeGreaterThan(4);
    expect(Math.min(...model.components.map(({ sd }) => sd))).toBeGreaterThan(0.1);
  });

  it("widens a line that is left with two rows, though no row lies at their mean", () => {
    const { uniform, normal } = generator(3);
    const rows = times(100, () => 10 * uniform()).map((x) => [x, normal(1 + 2 * x, 0.5)]);
    const { model } = fit([...rows, [2, 40], [7, 65]], { k: 2, family: line });
    expect(Math.min(...model.weights) * 102).toBeCloseTo(2, 1);
    expect(Math.min(...model.components.map(({ sd }) => sd))).toBeGreaterThan(0.1);
  });

  it.each(SEEDS)("finds three clear lines (seed %i)", (seed) => {
    const { uniform, normal } = generator(seed);
    const rows = times(300, (i) => {
      const x = 10 * uniform();
      return [x, normal([1 + 2 * x, 15 - x, 30 + 0.5 * x][i % 3], 0.5)];
    });
    expect(select(rows, { families: [line] }).best.model.k).toBe(3);
  });
});

it.each([
  ["full", 0.965],
  ["diagonal", 0.88],
])("one %s Gaussian per digit classifies at least %f of new rows", async (covariance, least) => {
  const scorer = (fitted, fresh) => fit(fitted, { k: 1, family: gaussian({ covariance }) }).model.logDensity(fresh);
  expect(await accuracy(scorer, readTable("digits"))).toBeGreaterThanOrEqual(least);
});

it("select on few rows of many variables scores new rows no worse than one component does", () => {
  for (const { fitted, jittered } of splitsOf(readTable("sonar"))) {
    const [chosen, single] = [select(fitted.rows).best, fit(fitted.rows, { k: 1 })];
    expect(mean(chosen.model.logDensity(jittered))).toBeGreaterThanOrEqual(mean(single.model.logDensity(jittered)));
  }
});
