// The figures behind the advice in docs/embeddings.md.

import { fit, gaussian, select, vonMisesFisher } from "mixtura";
import { holdOut, mnist } from "../embedding-workloads.mjs";
import { sentences } from "../peers/sentences.mjs";
import { adjustedRand, mean } from "../quality/measures.mjs";
import { readTable } from "../quality/tables.mjs";
import { figure } from "../report.mjs";
import { bestOf } from "../timing.mjs";
import { rowCount } from "../workloads.mjs";

const CLASSES = 10;
const SEEDS = [0, 1, 2];

function digits() {
  const { rows, classes, d } = readTable("digits");
  return { data: { values: Float64Array.from(rows.flat()), dimensions: d }, labels: classes };
}

function unitRows({ values, dimensions: d }) {
  const rows = Float64Array.from(values);
  for (let at = 0; at < rows.length; at += d) {
    const length = Math.hypot(...rows.subarray(at, at + d));
    for (let a = 0; a < d; a++) rows[at + a] /= length;
  }
  return { values: rows, dimensions: d };
}

function meanVariance(data) {
  const family = gaussian({ covariance: "diagonal" });
  return mean(fit(data, { k: 1, family, shrinkage: 0 }).model.components[0].variance);
}

const factor = gaussian({ covariance: "factor" });

/** Each gives the rows to fit, and the options. */
const RECIPES = {
  "vonMisesFisher()": (data) => [unitRows(data), { family: vonMisesFisher() }],
  diagonal: (data) => [data, { family: gaussian({ covariance: "diagonal" }) }],
  factor: (data) => [data, { family: factor }],
  "factor, minVariance": (data) => [data, { family: factor, minVariance: meanVariance(data) / 2 }],
};

function agreement({ data, labels }, recipe) {
  const [rows, options] = recipe(data);
  const found = SEEDS.map((seed) => fit(rows, { ...options, k: CLASSES, seed }).model.predict(rows));
  return mean(found.map((own) => adjustedRand(labels, [...own]))).toFixed(2);
}

function selection({ data, labels }, recipe) {
  const [rows, options] = recipe(data);
  const { ms, result } = bestOf(() => select(rows, options).best.model, { repeats: 1 });
  return `${result.k} (${adjustedRand(labels, [...result.predict(rows)]).toFixed(2)}, ${figure(ms / 1000)} s)`;
}

export default function tables({ quick }) {
  const sets = {
    digits,
    MNIST: () => holdOut(mnist(), rowCount(4000, quick)),
    sentences: async () => {
      const all = await sentences();
      return all && holdOut(all, rowCount(4000, quick));
    },
  };
  const cases = (names, measure) =>
    names.map((name) => ({
      name,
      async run() {
        const set = await sets[name]();
        const cells = Object.entries(RECIPES).map(([label, recipe]) => [label, set ? measure(set, recipe) : "skipped"]);
        return Object.fromEntries(cells);
      },
    }));
  return [
    {
      title: "Families on real vectors",
      note: `The adjusted Rand index against the classes, with k = ${CLASSES}: the mean of ${SEEDS.length} seeds.`,
      cases: cases(Object.keys(sets), agreement),
    },
    {
      title: "Their number of components",
      note: `The k that \`select\` chooses for ${CLASSES} classes, with its adjusted Rand index and its time.`,
      cases: cases(["digits", "sentences"], selection),
    },
  ];
}
