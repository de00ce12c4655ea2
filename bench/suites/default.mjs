import { fit, Mixture, select } from "mixtura";
import { sklearnCalls, sklearnPhotograph } from "../peers/native.mjs";
import { mean } from "../quality/measures.mjs";
import { readTable } from "../quality/tables.mjs";
import { atLeast, atMost, figure, sizeLabel } from "../report.mjs";
import { bestOf, WARM } from "../timing.mjs";
import { gaussianClusters, random, randomShape, rowCount, unevenClusters } from "../workloads.mjs";

const SIZES = [
  { n: 500_000, d: 1, k: 3 },
  { n: 5_000, d: 2, k: 5 },
  { n: 100_000, d: 3, k: 20 },
  { n: 200_000, d: 5, k: 4 },
  { n: 50_000, d: 10, k: 10 },
];
const LAYOUTS = ["separated", "touching", "overlapping", "uneven"];
const NEW_ROWS = 50_000;
/** The distance between the closest uneven clusters, in standard deviations. */
const UNEVEN_GAP = 4;
const SIMULATIONS = 100;
const COLOURS = 64;
const SELECT_TABLES = ["iris", "wine", "wdbc", "vehicle", "segment"];

const timeCells = (ours, theirs) => ({
  mixtura: figure(ours),
  "scikit-learn": figure(theirs),
  "speed-up": atLeast(theirs / ours, 1),
});

async function simulationRow({ n, d, k, layout }) {
  const shape = { n: n + NEW_ROWS, d, k };
  const { data } =
    layout === "uneven" ? unevenClusters({ ...shape, gap: UNEVEN_GAP }) : gaussianClusters({ ...shape, layout });
  const [fitted, fresh] = [data.values.subarray(0, n * d), data.values.subarray(n * d)];
  const { ms, result } = bestOf(() => fit({ values: fitted, dimensions: d }, { k }), WARM);
  const theirs = await sklearnCalls({ task: "density", d, k, timing: WARM }, { data: fitted, fresh });
  const density = mean(result.model.logDensity({ values: fresh, dimensions: d }));
  return { ...timeCells(ms, theirs?.ms), "density gain": theirs ? (density - theirs.density).toFixed(4) : "skipped" };
}

function recoveryRow(count, quick) {
  const misses = [];
  for (let seed = 1; seed <= count; seed++) {
    const shape = randomShape(seed);
    const { data, truth } = unevenClusters({ ...shape, n: Math.round(rowCount(shape.n, quick)) });
    const { logLikelihood, parameterCount } = fit(data, { k: shape.k });
    const short = fit(data, { init: new Mixture(truth) }).logLikelihood - logLikelihood;
    if (short > Math.max(1, parameterCount / 20)) misses.push(`${seed}: ${figure(short)} (p=${parameterCount})`);
  }
  return {
    recovered: atLeast(100 * (1 - misses.length / count), 98, "%"),
    "misses, as seed: nats short": misses.join("; ") || "none",
  };
}

/** The root mean squared change in a channel when each pixel takes the mean colour of those with its label. */
function paletteError(values, labels) {
  const [counts, sums] = [new Float64Array(COLOURS), new Float64Array(3 * COLOURS)];
  const slot = (i) => 3 * labels[Math.floor(i / 3)] + (i % 3);
  for (const label of labels) counts[label]++;
  for (const [i, value] of values.entries()) sums[slot(i)] += value;
  return Math.sqrt(mean(values.map((value, i) => (value - sums[slot(i)] / counts[labels[Math.floor(i / 3)]]) ** 2)));
}

async function paletteRow(quick) {
  const pixels = await sklearnPhotograph({ every: quick ? 50 : 1 });
  if (pixels === null) return { mixtura: "skipped" };
  const values = Float64Array.from(pixels);
  const { uniform } = random(1);
  const fresh = values.map((value) => value + uniform() - 0.5);
  const data = { values, dimensions: 3 };
  const { ms, result } = bestOf(() => fit(data, { k: COLOURS }));
  const theirs = await sklearnCalls({ task: "quality", d: 3, k: COLOURS }, { data: values, fresh });
  return {
    pixels: (values.length / 3).toLocaleString("en-US"),
    ...timeCells(ms, theirs.ms),
    "density gain": (mean(result.model.logDensity({ values: fresh, dimensions: 3 })) - theirs.density).toFixed(4),
    "error: mixtura": figure(paletteError(values, result.model.predict(data))),
    "error: scikit-learn": figure(paletteError(values, theirs.labels)),
  };
}

function selectRow(name) {
  const { rows } = readTable(name);
  const sweep = bestOf(() => select(rows), WARM);
  const { k } = sweep.result.best.model;
  const single = bestOf(() => fit(rows, { k }), WARM);
  return {
    "k chosen": String(k),
    "k tried": String(sweep.result.candidates.length),
    select: figure(sweep.ms),
    fit: figure(single.ms),
    cost: atMost(sweep.ms / single.ms, 5),
  };
}

export default function tables({ quick }) {
  const simulations = rowCount(SIMULATIONS, quick);
  return [
    {
      title: "Default fits on simulations",
      note:
        "Milliseconds. The closest centres are 20 standard deviations apart when separated, and 4 when touching or " +
        "uneven. The gain is our mean log-density of new rows minus scikit-learn's.",
      cases: LAYOUTS.flatMap((layout) =>
        SIZES.map((size) => {
          const shape = { ...size, n: rowCount(size.n, quick), layout };
          return { name: `${layout} ${sizeLabel(shape)}`, run: () => simulationRow(shape) };
        }),
      ),
    },
    {
      title: "Recovery",
      note:
        "Default fits of uneven clusters, with n to 100,000, d to 30 and k to 50. A fit of p parameters has recovered " +
        "them if its log-likelihood is at most p/20 nats, or 1 nat if that is more, below that of EM from the true model.",
      cases: [{ name: `${simulations} simulations`, run: () => recoveryRow(simulations, quick) }],
    },
    {
      title: "A photograph's palette",
      note:
        `Milliseconds to fit ${COLOURS} components to the pixels. The gain is in their mean log-density, each moved ` +
        "within its rounding. The error is the root mean square, out of 255, when each pixel takes its cluster's mean colour.",
      cases: [{ name: "china.jpg", run: () => paletteRow(quick) }],
    },
    {
      title: "The cost of select",
      note: "Milliseconds for a default `select`, and for a default `fit` at the k that it chooses.",
      cases: SELECT_TABLES.slice(0, quick ? 2 : undefined).map((name) => ({ name, run: () => selectRow(name) })),
    },
  ];
}
