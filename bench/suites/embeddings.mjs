import { fit, gaussian, Mixture, vonMisesFisher } from "mixtura";
import { clusteredVectors, holdOut, mnist } from "../embedding-workloads.mjs";
import { sklearnEmbeddings } from "../peers/native.mjs";
import { adjustedRand, mean } from "../quality/measures.mjs";
import { atLeast, figure, likelihoodGain, sizeLabel } from "../report.mjs";
import { bestOf, perIteration } from "../timing.mjs";
import { rowCount } from "../workloads.mjs";

const RANK = 8;
const NEW_ROWS = 1000;
const factor = (rank) => gaussian({ covariance: "factor", rank });

function askSklearn(task, covariance, k, { data, fresh }) {
  const job = { task, covariance, k, d: data.dimensions, float32: data.values instanceof Float32Array };
  return sklearnEmbeddings(job, { data: data.values, ...(fresh && { fresh: fresh.values }) });
}

const timeCells = (ours, theirs, target) => ({
  mixtura: figure(ours),
  "scikit-learn": figure(theirs?.ms),
  "speed-up": atLeast(theirs?.ms / ours, target),
});

/** A default fit of `family` beside scikit-learn's of `covariance`. */
async function race(workload, k, family, covariance, target) {
  const { data, labels } = workload;
  const { ms, result } = bestOf(() => fit(data, { k, family }));
  const theirs = await askSklearn("fit", covariance, k, workload);
  const rand = (found) => (found ? adjustedRand(labels, [...found]).toFixed(3) : "skipped");
  const cells = {
    ...timeCells(ms, theirs, target),
    "Rand: mixtura": rand(result.model.predict(data)),
    "Rand: scikit-learn": rand(theirs?.labels),
  };
  return { cells, result, theirs };
}

const factorData = (shape) =>
  holdOut(clusteredVectors({ ...shape, n: shape.n + NEW_ROWS, rank: RANK, uneven: 2 }), shape.n);

async function iterationRow(shape) {
  const workload = factorData(shape);
  const init = fit(workload.data, { k: shape.k, family: factor(RANK), starts: 1, maxIterations: 0 }).model;
  const run = (maxIterations) => fit(workload.data, { init, accelerate: false, tolerance: 0, maxIterations });
  return timeCells(perIteration(run, 1, 6).ms, await askSklearn("iteration", "full", shape.k, workload), 10);
}

async function factorRow(workload, k, rank, covariance, target) {
  const { cells, result, theirs } = await race(workload, k, factor(rank), covariance, target);
  return {
    rank: String(result.model.family.rank),
    ...cells,
    "density: mixtura": figure(mean(result.model.logDensity(workload.fresh))),
    "density: scikit-learn": figure(theirs?.density),
  };
}

async function manyRow(shape) {
  const workload = clusteredVectors({ ...shape, uneven: 2 });
  const { cells, result, theirs } = await race(workload, shape.k, gaussian({ covariance: "diagonal" }), "diagonal", 3);
  return { ...cells, "likelihood gain": likelihoodGain(result.logLikelihood, theirs?.logLikelihood) };
}

/** The clusters' own means and variances, so that no search is needed. */
function labelledModel({ data: { values, dimensions: d }, labels }, k) {
  const family = gaussian({ covariance: "diagonal" });
  const members = Array.from({ length: k }, () => []);
  for (const [i, label] of labels.entries()) members[label].push(values.subarray(i * d, (i + 1) * d));
  const components = members.map((rows) => fit(rows, { k: 1, family }).model.components[0]);
  return new Mixture({ family, weights: members.map((rows) => rows.length / labels.length), components });
}

function growthRow({ ks, ...shape }) {
  const times = ks.map((k) => {
    const workload = clusteredVectors({ ...shape, k, uneven: 2 });
    const init = labelledModel(workload, k);
    const run = (maxIterations) => fit(workload.data, { init, accelerate: false, tolerance: 0, maxIterations });
    return perIteration(run, 1, 6).ms;
  });
  const cells = Object.fromEntries(ks.map((k, i) => [`k=${k}`, figure(times[i])]));
  return { ...cells, growth: `${figure(times.at(-1) / times[0])}×` };
}

async function wideRow(shape) {
  const { cells, result } = await race(clusteredVectors({ ...shape, unit: true }), shape.k, gaussian(), "full", 2);
  return { ...cells, "reading the matrices": figure(bestOf(() => result.model.components, { repeats: 1 }).ms) };
}

async function directionRow(shape) {
  return (await race(clusteredVectors({ ...shape, unit: true }), shape.k, vonMisesFisher(), "spherical", 3)).cells;
}

const named = (shapes, row) => shapes.map((shape) => ({ name: sizeLabel(shape), run: () => row(shape) }));

export default function tables({ quick }) {
  const factorShapes = [384, 784].map((d) => ({ n: rowCount(5000, quick), d, k: 10, apart: 0.5 }));
  const manyShapes = [
    { n: 40_000, d: 64, k: 200, apart: 1 },
    { n: 40_000, d: 64, k: 200, apart: 3 },
    { n: 50_000, d: 16, k: 500, apart: 3 },
    { n: 50_000, d: 32, k: 1000, apart: 2 },
  ].map((shape) => ({ ...shape, n: rowCount(shape.n, quick), k: quick ? shape.k / 5 : shape.k }));
  const growthShapes = [
    { d: 3, apart: 100 },
    { d: 16, apart: 10 },
    { d: 32, apart: 5 },
    { d: 32, apart: 2 },
  ].map((shape) => ({ ...shape, n: rowCount(200_000, quick), ks: [100, 300, 1000] }));
  const directionShapes = [
    { n: 10_000, d: 768, k: 20 },
    { n: 20_000, d: 384, k: 100 },
    { n: 100_000, d: 768, k: 50 },
  ].map((shape) => ({ ...shape, n: rowCount(shape.n, quick), apart: 0.7 }));
  return [
    {
      title: "A factor iteration",
      note: `Milliseconds for one iteration at rank ${RANK}, and for one of scikit-learn's with full covariances.`,
      cases: named(factorShapes, iterationRow),
    },
    {
      title: "Default factor fits",
      note:
        "Milliseconds, with the rank chosen, beside scikit-learn's default. The density is the mean log-density of new " +
        "rows. Rand is the adjusted Rand index against the true clusters, or the digits.",
      cases: [
        ...named(factorShapes, (shape) => factorRow(factorData(shape), shape.k, undefined, "full", 3)),
        ...["full", "diagonal"].map((covariance) => ({
          name: `MNIST, against ${covariance}`,
          run: () => factorRow(holdOut(mnist(), rowCount(4000, quick)), 10, undefined, covariance),
        })),
      ],
    },
    {
      title: "Hundreds of diagonal components",
      note: "Milliseconds for a default fit. The centres are drawn with a spread of so many times the clusters' own.",
      cases: manyShapes.map((shape) => ({
        name: `${sizeLabel(shape)} spread=${shape.apart}`,
        run: () => manyRow(shape),
      })),
    },
    {
      title: "An iteration as k grows",
      note:
        "Milliseconds for one diagonal iteration. Lists of neighbours serve where the clusters lie well apart; " +
        "elsewhere every component is bounded.",
      cases: growthShapes.map((shape) => ({
        name: `n=${shape.n.toLocaleString("en")} d=${shape.d} spread=${shape.apart}`,
        run: () => growthRow(shape),
      })),
    },
    {
      title: "Fewer rows than variables",
      note: "Milliseconds for a default fit of unit vectors. Our model makes its d×d matrices only when they are read.",
      cases: named([{ n: 100, d: quick ? 384 : 1536, k: 4, apart: 1.4 }], wideRow),
    },
    {
      title: "Unit vectors",
      note: "Milliseconds for a default fit of `vonMisesFisher()` to float32 rows, beside scikit-learn's spherical one.",
      cases: named(directionShapes, directionRow),
    },
  ];
}
