import { expect, it } from "vitest";
import { gaussian, Mixture, select } from "../../src/index";
import { dataset, readText } from "../support/data";
import { expectClose } from "../support/expect";
import { purity } from "../support/models";

it("the manual's recipe finds about ten groups among the digits", () => {
  const rows = dataset("labelled/digits");
  const images = rows.map((row) => row.slice(0, 64));
  const { model } = select(images, { family: gaussian({ covariance: "factor" }) }).best;
  expect(Math.abs(model.k - 10)).toBeLessThanOrEqual(4);
  expect(
    purity(
      [...model.predict(images)],
      rows.map((row) => row[64]),
    ),
  ).toBeGreaterThan(0.65);
});

it("factor analysers and directions saved in format version 1 still score as they did", () => {
  for (const { model, rows, logDensities } of JSON.parse(readText("test/fixtures/saved/embeddings-1.json")))
    expectClose(Mixture.fromJSON(model).logDensity(rows), logDensities, 1e-12, 1);
});

it("says how to pass records that each hold a vector", () => {
  expect(() => select([{ index: 0, embedding: [0.6, 0.8] }])).toThrow("rows.map((row) => row.embedding)");
});
