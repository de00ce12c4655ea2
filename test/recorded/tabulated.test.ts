import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { emissionOf } from "../../src/contract/family";
import { mixtureOf } from "../../src/contract/latent";
import { batchRows } from "../../src/data/rows";
import { LeastRows } from "../../src/families/intervals/tabulated";
import { truncating } from "../../src/families/intervals/truncate";
import { defineFamily, fit, fitAsync, gamma, logNormal, Mixture, normal, select, summarize } from "../../src/index";
import { packedModel } from "../../src/model/mixture";
import { Dataset } from "../../src/pass/dataset";
import { AMBIGUITY, COUNTS, LOG_LIKELIHOOD, UNKNOWN } from "../../src/wasm/layout";
import { generator, times } from "../support/data";
import { expectClose } from "../support/expect";
import { reseeded } from "../support/seeds";
import { mixturesOf } from "./mixtures";
import { RAYLEIGH, rayleigh } from "./support";

/** The model's draws, each recorded in one of the ways that rows can be. */
function recorded(model, rows, seed) {
  const { uniform: draw } = generator(seed);
  const { values } = model.sample(rows, { seed }).data;
  const [least, most] = model.quantile([0, 1]);
  const other = (i) => values[(i + 1) % rows];
  const ways = [
    (x) => [x, x],
    (x, i) => (other(i) < x ? [other(i), Infinity] : [-Infinity, other(i)]),
    (x, i) => (other(i) < x ? [other(i), most] : [least, other(i)]),
    (x, i) => [x - Math.abs(x - other(i)) * draw(), x + Math.abs(x - other(i)) * draw()],
    (x) => [x - Math.abs(x) * 10 ** (-12 * draw()), x],
  ];
  const ends = times(rows, (i) => ways[Math.floor(ways.length * draw())](values[i], i));
  return { lower: Float64Array.from(ends, ([low]) => low), upper: Float64Array.from(ends, ([, high]) => high) };
}

/** The summaries of one block: by the table, and row by row. */
function summaries(model, { lower, upper }, { weighted = false, truncated = undefined } = {}) {
  const emission = truncating(emissionOf(model.family), truncated);
  const weights = lower.map((_, i) => (weighted ? (i % 5) / 2 : 1));
  const rows = batchRows({ values: upper.map((x) => (x < Infinity ? x : 1)), weights, side: { lower, upper } }, 1);
  const dataset = new Dataset(emission, [weighted ? rows : { ...rows, weights: undefined }], "f64", true);
  try {
    return [false, true].map((byRow) =>
      dataset.summarize(mixtureOf(emission), 0, { model: packedModel(model), byRow }),
    );
  } finally {
    dataset.release();
  }
}

function expectAlike(model, [tabulated, byRow], rows) {
  expect(tabulated[AMBIGUITY]).toBe(UNKNOWN);
  expectClose(tabulated[LOG_LIKELIHOOD], byRow[LOG_LIKELIHOOD], 1e-11, rows);
  const [got, wanted] = [tabulated, byRow].map((summary) => {
    if (model.family.name !== "weibull") return summary.subarray(COUNTS);
    // Only the Weibull's gradient is the same: the count, Σ e^z, and Σ z·(1 − e^z).
    return times(model.k, (j) => {
      const own = summary.subarray(COUNTS + model.k + 9 * j);
      return [own[0], own[3], own[1] - own[4]];
    });
  });
  expectClose(got, wanted, 1e-9, 1e-2 * rows);
}

describe("a tabulated pass gives the summary of a pass by rows", () => {
  const rows = LeastRows.closedForm + 3;
  it.each(["normal", "logNormal", "exponential", "weibull", "gamma", "beta", "studentT"])("%s", (name) => {
    const check = (model, seed, weighted, cut) => {
      const truncated = cut ? [model.quantile(0.6), Infinity] : undefined;
      // A seen share such as e^−1e30 leaves no digits in either pass.
      const alone = (own) => new Mixture({ family: model.family, weights: [1], components: [own] });
      fc.pre(!cut || model.components.every((own) => alone(own).survival(truncated[0]) > 0));
      const data = recorded(model, cut ? 3 * rows : rows, seed);
      const seen = (_, i) => !cut || data.upper[i] > truncated[0];
      const own = { lower: data.lower.filter(seen), upper: data.upper.filter(seen) };
      expectAlike(model, summaries(model, own, { weighted, truncated }), rows);
    };
    const property = fc.property(mixturesOf(name, 3), fc.nat(1e6), fc.boolean(), fc.boolean(), check);
    fc.assert(property, { seed: reseeded(16), numRuns: 8 });
  });

  const normals = (weights, ...parts) =>
    new Mixture({ family: normal(), weights, components: parts.map(([mean, sd]) => ({ mean, sd })) });
  const data = recorded(normals([1], [0, 1]), rows, 1);
  it.each([
    ["a spike between the nodes", normals([0.9, 0.1], [0, 1], [0.3, 1e-9])],
    ["a model far from the rows", normals([0.5, 0.5], [300, 1], [-40, 0.1])],
    ["a component of no weight", normals([1, 0], [0, 1], [3, 1])],
  ])("with %s", (_, model) => expectAlike(model, summaries(model, data), rows));

  it("where truncation hides all but a far tail of one component", () => {
    const model = normals([0.5, 0.5], [0, 1], [-25, 1]);
    const lower = data.lower.map((_, i) => (3 * i) / rows);
    expectAlike(
      model,
      summaries(model, { lower, upper: lower.map((x) => x + 0.5) }, { truncated: [0, Infinity] }),
      rows,
    );
  });

  it("and no count below 0, however far a component is from the rows", () => {
    const bounded = { lower: data.upper.map((_, i) => -i / rows), upper: data.upper.map((_, i) => 1 - i / rows) };
    for (let mean = 1.5; mean < 2.6; mean += 0.02) {
      const model = normals([0.5, 0.5], [0, 1], [mean, 0.1]);
      const both = summaries(model, bounded);
      expectAlike(model, both, rows);
      expect(both[0][COUNTS + 1]).toBeGreaterThanOrEqual(0);
    }
  });

  it("for a user's family, whose callbacks then run less often than there are rows", () => {
    let calls = 0;
    const counting = (own) => (x, component) => own(x, component, calls++);
    const family = defineFamily({
      ...RAYLEIGH,
      cdf: counting(RAYLEIGH.cdf),
      logDensity: counting(RAYLEIGH.logDensity),
    });
    const parts = { weights: [0.4, 0.6], components: [{ scale: 1 }, { scale: 7 }] };
    const model = new Mixture({ family: rayleigh, ...parts });
    expectAlike(model, summaries(model, recorded(model, 600, 2)), 600);
    const lower = times(60_000, (i) => 0.5 + i / 6000);
    summarize(new Mixture({ family, ...parts }), { lower, upper: lower.map((x) => 1.5 * x) });
    expect(calls).toBeLessThan(lower.length);
  });
});

describe("a fit of many intervals", () => {
  const components = [0, 1.5].map((meanLog) => ({ meanLog, sdLog: 0.4 }));
  const truth = new Mixture({ family: logNormal(), weights: [0.4, 0.6], components });
  const data = recorded(truth, 3000, 3);

  it("reports the log-likelihood and the entropy of its rows, and charges the ICL for their ambiguity", () => {
    const { best, candidates } = select(data, { family: gamma(), k: [2], criterion: "icl" });
    const { model, logLikelihood, entropy, bic } = best;
    expectClose(logLikelihood, model.logLikelihood(data), 1e-12);
    const { values } = model.responsibilities(data);
    const sumOf = (term) => times(3000, (i) => term(values[2 * i], values[2 * i + 1])).reduce((a, b) => a + b);
    const plogp = (p) => (p > 0 ? p * Math.log(p) : 0);
    expectClose(entropy, -sumOf((p, q) => plogp(p) + plogp(q)), 1e-9);
    expectClose(candidates[0].score, bic - 2 * sumOf((p, q) => Math.log(Math.max(p, q))), 1e-9);
  });

  it("is the same on workers", async () => {
    const [many, options] = [recorded(truth, 9000, 4), { family: gamma(), k: 2 }];
    expect((await fitAsync(many, { ...options, threads: 2 })).model).toEqual(fit(many, options).model);
  });

  it("converges to a tolerance near rounding", () => {
    expect(fit(data, { family: gamma(), k: 2, tolerance: 1e-10 })).toMatchObject({ converged: true, warnings: [] });
  });
});
