// Large float32 data, and a few very long rows, are held in less room. That must not change a result.

import { expect, it } from "vitest";
import { toRows } from "../../src/data/rows";
import { Snapshot } from "../../src/drivers/workers/blocks";
import { fit, fitAsync, fitBayesian, gaussian, select, vonMisesFisher } from "../../src/index";
import { generator, times } from "../support/data";
import { expectClose } from "../support/expect";
import { purity, roundGaussians, textbook } from "../support/models";
import { toUnit } from "./support";

const diagonal = gaussian({ covariance: "diagonal" });

it.each([
  ["diagonal Gaussians", diagonal, Infinity],
  ["directions", vonMisesFisher(), Infinity],
  ["rows that stop being float32 partway", diagonal, 20_001],
])("a pass over tiles kept as float32 gives the likelihood that scoring does: %s", (_, family, firstDouble) => {
  const [n, d] = [36_001, 128];
  const { normals } = generator(1);
  const values = new Float64Array(n * d);
  for (let i = 0; i < n; i++)
    values.set(
      toUnit(normals(d, i % 2)).map((own) => (i < firstDouble ? Math.fround(own) : own)),
      i * d,
    );
  const data = { values, dimensions: d };
  const sampleWeights = times(n, (i) => i % 3);
  const init = fit({ values: values.subarray(0, 500 * d), dimensions: d }, { k: 2, family }).model;
  const { model, logLikelihood } = fit(data, { init, sampleWeights, ...textbook(1) });
  expectClose(logLikelihood, model.logLikelihood(data, { sampleWeights }), 1e-13);
});

it.each([
  ["float32", undefined, 4],
  ["float32 with a gap", Number.NaN, 4],
  ["float32 but for one", 0.1, 8],
])("sends workers rows that are %s in as few bytes as lose nothing", async (_, last, bytes) => {
  const values = Float64Array.from(generator(4).normals(700 * 99), Math.fround);
  values[values.length - 1] = last ?? 0;
  const data = { values: bytes === 4 ? Float32Array.from(values) : values, dimensions: 99 };
  const blocks = new Snapshot(toRows(data, {}, { allowMissing: true })).take();
  expect(blocks.map((block) => block.values.byteLength)).toEqual([bytes * values.length]);
  const options = { k: 2, family: diagonal, starts: 1, ...(Number.isNaN(last) && { missing: "marginalize" }) };
  expect((await fitAsync(data, { ...options, threads: 2 })).model).toEqual(fit(data, options).model);
});

it.each(["f64", "f32"])("a step on a few long rows is that on the same rows repeated, in %s", (precision) => {
  const { blob, normals } = generator(2);
  const d = 4100;
  const rows = blob(13, normals(d));
  const init = roundGaussians([normals(d, 0, 0.01), normals(d, 0, 0.01)], "diagonal", 2);
  const sampleWeights = rows.map((_, i) => 9 + i);
  const repeated = rows.flatMap((row, i) => times(sampleWeights[i], () => row));
  const packed = fit(rows, { init, sampleWeights, precision, ...textbook(1) });
  expectClose(packed.model, fit(repeated, { init, ...textbook(1) }).model, precision === "f64" ? 1e-9 : 1e-2, 1);
  const whole = init.logDensity(repeated);
  expectClose(
    [...init.logDensity(rows)],
    rows.map((row) => whole[repeated.indexOf(row)]),
    1e-12,
  );
});

it("finds the clusters among a few long rows, beside a family that needs whole columns", () => {
  const { blob, normals } = generator(3);
  const rows = times(3, () => blob(6, normals(5000, 1e6, 2))).flat();
  const labels = times(18, (i) => Math.floor(i / 6));
  const { candidates } = select(rows, { families: [diagonal, gaussian({ covariance: "factor", rank: 1 })], k: [3] });
  const models = [...candidates.map(({ result }) => result.model), fitBayesian(rows, { k: 3, family: diagonal }).model];
  expect(models.map((model) => purity([...model.predict(rows)], labels))).toEqual([1, 1, 1]);
});
