// A default fit may climb in f32. Nothing that it reports may show that.

import { describe, expect, it } from "vitest";
import { readTable } from "../bench/quality/tables.mjs";
import { unevenClusters } from "../bench/workloads.mjs";
import { fit } from "../src/index";
import { reseeded } from "./support/seeds";

const overlapping = (n, d, k) => unevenClusters({ n, d, k, gap: 3, seed: reseeded(1) }).data;

describe.each([
  ["a shrunk fit of a real table", () => readTable("vehicle").rows, 4],
  ["an exact fit of a small model", () => overlapping(6000, 4, 8), 8],
  ["an exact fit of a large one", () => overlapping(40_000, 10, 6), 6],
])("%s", (_, draw, k) => {
  it("reports the likelihood and entropy of its model in f64, and has nothing left to gain there", () => {
    const data = draw();
    const result = fit(data, { k });
    const { model, logLikelihood, entropy, history, parameterCount } = result;
    expect(result.converged).toBe(true);
    expect(result.warnings.map(({ code }) => code)).not.toContain("precision");
    expect(logLikelihood / model.logLikelihood(data)).toBeCloseTo(1, 12);
    expect(history.at(-1) / logLikelihood).toBeCloseTo(1, 12);
    const direct = model.responsibilities(data).values.reduce((total, own) => total - (own && own * Math.log(own)), 0);
    expect(entropy / direct).toBeCloseTo(1, 9);
    const further = fit(data, { init: model, precision: "f64" });
    expect(further.logLikelihood - logLikelihood).toBeLessThan(parameterCount / 20);
  });
});

it("clusters that are too narrow for f32 are fitted as in f64, with no warning", () => {
  const { values, dimensions } = overlapping(6000, 6, 6);
  const moved = values.map((value, i) => value + (i >= values.length / 2 ? 1e7 : 0));
  const [own, wide] = [undefined, "f64"].map((precision) => fit({ values: moved, dimensions }, { k: 12, precision }));
  expect(own.warnings).toEqual(wide.warnings);
  expect(Math.abs(own.logLikelihood - wide.logLikelihood)).toBeLessThan(own.parameterCount / 20);
});
