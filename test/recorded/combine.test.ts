import { describe, expect, it } from "vitest";
import {
  categorical,
  combine,
  exponential,
  fit,
  gaussian,
  independent,
  logNormal,
  Mixture,
  normal,
  online,
  pointMass,
  poisson,
  select,
  studentT,
  uniform,
} from "../../src/index";
import { generator, readText, times } from "../support/data";
import { codesOf, expectClose, expectRefusal, expectRising } from "../support/expect";
import { optimumNamed, rayleigh } from "./support";

const amounts = new Mixture({
  family: combine(exponential(), pointMass(0), pointMass(10)),
  weights: [0.5, 0.3, 0.2],
  components: [{ rate: 0.1 }, { value: 0 }, { value: 10 }],
});

describe("a point mass", () => {
  it("owns its rows beside a density, whatever the units", () => {
    const { data } = optimumNamed("zero-inflated exponential");
    const zeros = data.filter((x) => x === 0).length;
    for (const unit of [1e-6, 1, 1e6]) {
      const scaled = data.map((x) => x * unit);
      const { model } = fit(scaled, { family: combine(exponential(), pointMass(0)), k: 2 });
      expectClose(model.weights[1], zeros / data.length, 1e-12);
      expect(Array.from(model.responsibilities([0, unit]).values)).toEqual([0, 1, 1, 0]);
    }
  });

  it("shares them with counts", () => {
    const { data, options } = optimumNamed("zero-inflated Poisson");
    const { model } = fit(data, options);
    const chance = model.weights[0] * Math.exp(-model.components[0].rate);
    expectClose(model.responsibilities([0]).values[0], chance / (chance + model.weights[1]), 1e-12);
    expect(select(data, { families: [poisson(), options.family] }).best.model.familyName).toBe("combine");
  });

  it("is not set against a rival's density in a selection", () => {
    const { data, options } = optimumNamed("zero-inflated exponential");
    const families = [exponential(), options.family];
    for (const unit of [1e-6, 1e6]) {
      const { best, warnings } = select(
        data.map((x) => x * unit),
        { families },
      );
      expect(best.model.familyName).toBe("combine");
      expect(warnings).toEqual([{ code: "family-skipped", message: expect.stringMatching(/cannot be compared/) }]);
    }
    expect(select(data.filter(Boolean), { families }).best.model.familyName).toBe("exponential");
  });

  it("keeps a few rows among many, and is empty with none", () => {
    const values = generator(3).normals(30_000).map(Math.exp);
    const options = { family: combine(logNormal(), pointMass(0)), k: 2 };
    expectClose(fit([...values, 0, 0], options).model.weights[1], 2 / 30_002, 1e-9);
    expect(codesOf(fit(values, options))).toEqual(["empty-component"]);
  });

  it("does not hide the groups of the few rows beside it", () => {
    const { normals } = generator(4);
    const amounts = [...normals(3000, 1, 0.4), ...normals(2000, 2.5, 0.4), ...normals(100, 5, 0.2)].map(Math.exp);
    const values = new Float64Array(500_000);
    for (const [i, amount] of amounts.entries()) values[(i * 7919) % values.length] = amount;
    const { model } = fit(values, { family: combine(logNormal(), pointMass(0)), k: 4 });
    expectClose(model.components, [1, 0.4, 2.5, 0.4, 5, 0.2, 0], 0.1, 1);
  });

  it("is a step in the distribution function, and a mode", () => {
    const below = (x) => 0.5 * -Math.expm1(-0.1 * x);
    expectClose(Array.from(amounts.cdf([-1, 0, 9, 10])), [0, 0.3, 0.3 + below(9), 0.5 + below(10)], 1e-14);
    expect(Array.from(amounts.quantile([0.1, 0.29, 0.62, 0.81]))).toEqual([0, 0, 10, 10]);
    expectClose(amounts.quantile(0.5 + below(20)), 20, 1e-12);
    expectClose(Array.from(amounts.hazard([0, 20])), [0.3, 0.1], 1e-12);
    expect(amounts.modes()).toEqual([0, 10]);
    const { data, labels } = amounts.sample(200, { seed: 1 });
    expect(labels).toEqual(amounts.predict(data));
  });
});

describe("a background", () => {
  function clutter(seed, centres, rows, noise) {
    const { blob, uniform: draw } = generator(seed);
    const background = times(noise, () => centres[0].map(() => 40 * draw()));
    return [...centres.flatMap((centre) => blob(rows, centre)), ...background];
  }
  const CENTRES = [
    [8, 8, 20],
    [30, 10, 10],
    [20, 32, 25],
    [10, 25, 33],
  ];

  it.each([gaussian(), gaussian({ covariance: "tied" }), gaussian({ covariance: "diagonal" }), studentT()])(
    "leaves the clusters to $name $covariance, and select counts them",
    (main) => {
      const { best } = select(clutter(1, CENTRES, 100, 800), { family: combine(main as never, uniform()) });
      const means = best.model.components.slice(0, -1).map(({ mean }: never) => mean);
      expectClose(
        means,
        [...CENTRES].sort((a, b) => a[0] - b[0]),
        0.5 / 40,
        40,
      );
      expect(best.model.weights[4]).toBeCloseTo(2 / 3, 1);
      expect(best.warnings).toEqual([]);
    },
  );

  it("is the bounding box unless it is given, and costs only its weight", () => {
    const rows = clutter(2, [[10, 10]], 200, 100);
    const { model, parameterCount } = fit(rows, { family: combine(gaussian(), uniform({ max: 50 })), k: 2 });
    const min = [0, 1].map((a) => Math.min(...rows.map((row) => row[a])));
    expect(model.components[1]).toEqual({ min, max: [50, 50] });
    expect(parameterCount).toBe(6);
    expect(
      Array.from(
        model.predict([
          [45, 45],
          [55, 45],
        ]),
      ),
    ).toEqual([1, 0]);
    const { data } = optimumNamed("background histogram");
    expect(fit(data, { family: combine(normal(), uniform()), k: 3 }).model.components[2]).toEqual({
      min: -10,
      max: 15,
    });
  });

  it("takes a few outliers among many rows", () => {
    const rows = [...generator(3).blob(40_000, [0, 0]), [50, -20], [-30, 60], [70, 70]];
    const { model } = fit(rows, { family: combine(gaussian(), uniform()), k: 2 });
    expect(model.weights[1] * rows.length).toBeGreaterThan(2.9);
    expect(model.weights[1] * rows.length).toBeLessThan(6);
    expectClose((model.components[0] as { covariance }).covariance, [1, 0, 0, 1], 0.03, 1);
  });

  it("rises at every step of a shrunk fit", () => {
    const family = combine(gaussian(), uniform());
    const result = fit(clutter(4, CENTRES, 15, 40), { family, k: 5, shrinkage: 4, tolerance: 1e-8 });
    expect(result).toMatchObject({ shrunk: true, converged: true });
    expectRising(result.history);
  });
});

describe("a combined model", () => {
  it("is saved and printed", () => {
    const own = new Mixture({
      family: combine(rayleigh, uniform({ min: 0, max: [9] })),
      weights: [0.5, 0.5],
      components: [{ scale: 2 }, { min: 0, max: 9 }],
    });
    for (const model of [amounts, own]) {
      const loaded = Mixture.fromJSON(JSON.stringify(model), { families: [rayleigh] });
      expect(loaded).toEqual(model);
      expect(loaded.logDensity([0, 3, 10])).toEqual(model.logDensity([0, 3, 10]));
    }
    expect(String(amounts)).toMatch(/weight +rate +value\n +0 +0\.5 +0\.1\n +1 +0\.3 +0\n/);
  });

  it("opens as it was saved in format 1", () => {
    for (const { model, rows, logDensities } of JSON.parse(readText("test/fixtures/saved/combined-1.json")))
      expectClose(Mixture.fromJSON(model).logDensity(rows), logDensities, 1e-12, 1);
  });

  it("holds the parameters of each family by their own names", () => {
    const { data, options } = optimumNamed("exponential beside log-normal");
    const components = [{ meanLog: 2, sdLog: 1 }, { rate: 0.5 }];
    const init = new Mixture({ family: options.family, weights: [0.5, 0.5], components });
    const { model, parameterCount } = fit(data, { init, fixed: ["rate"] as never });
    expect(model.components).toEqual([
      { meanLog: expect.closeTo(2.5, 1), sdLog: expect.closeTo(0.3, 1) },
      { rate: 0.5 },
    ]);
    expect(parameterCount).toBe(3);
  });

  it("refuses what makes no sense", () => {
    const family = combine(logNormal(), pointMass(0));
    const model = (components) => () =>
      new Mixture({ family, weights: components.map(() => 1 / components.length), components });
    expectRefusal(() => fit([0, 1, 2], { family, k: 1 }), "invalid-option", /at least 2/);
    expectRefusal(() => select([0, 1, 2], { family, k: 1 }), "invalid-option", /at least 2/);
    expectRefusal(() => fit([0, -1, 2], { family, k: 2 }), "invalid-data", /Row 1.*above 0, or 0/);
    expectRefusal(() => fit([0, 0, 0], { family, k: 2 }), "too-few-rows", /logNormal/);
    expectRefusal(model([{ value: 0 }, { meanLog: 0, sdLog: 1 }]), "invalid-model", /components\[0\]/);
    expectRefusal(model([{ meanLog: 0, sdLog: 1 }, { value: 1 }]), "invalid-model", /pointMass/);
    expectRefusal(model([{ meanLog: 0, sdLog: 1 }]), "invalid-model", /extras/);
    expectRefusal(() => combine(poisson(), uniform()), "unsupported", /whole numbers/);
    expectRefusal(() => combine(poisson(), pointMass(0.5)), "unsupported", /whole numbers/);
    expectRefusal(() => combine(pointMass(0), poisson()), "unsupported", /main family first/);
    expectRefusal(() => combine(family, uniform()), "unsupported", /nest/);
    expectRefusal(() => combine(categorical(), uniform()), "unsupported", /categorical/);
    expectRefusal(() => combine(normal(), pointMass(1), pointMass(1)), "unsupported", /two point masses/);
    expectRefusal(() => pointMass(Number.NaN), "invalid-option", /finite/);
    expectRefusal(() => uniform({ min: 2, max: [3, 1] }), "invalid-option", /above its min/);
    const pairs = [
      [1, 5],
      [2, 5],
      [4, 5],
    ];
    const background = (box) => () => fit(pairs, { family: combine(gaussian(), uniform(box)), k: 2 });
    expectRefusal(background({}), "invalid-data", /column 1.*no width/);
    expectRefusal(background({ min: [0, 0, 0] }), "invalid-option", /3 variables/);
    expectRefusal(
      () =>
        fit(pairs, {
          family: independent([
            { family, fields: [0] },
            { family: normal(), fields: [1] },
          ]),
          k: 2,
        }),
      "unsupported",
      /independent/,
    );
    expectRefusal(() => online({ family, k: 2 }), "unsupported", /fitChunks/);
  });
});

it("a background beside an open bucket needs a bound of its own", () => {
  const buckets = { edges: [0, 1, 2, 3, 4, 5, 6, 7, Infinity], counts: [10, 30, 200, 210, 35, 10, 10, 28] };
  const beside = (background) => () => fit(buckets, { family: combine(normal(), background), k: 2 });
  expectRefusal(beside(uniform()), "invalid-option", /no max for uniform/);
  expect(beside(uniform({ max: 10 }))().model.components[0].mean).toBeCloseTo(3, 1);
});
