import {
  beta,
  combine,
  exponential,
  fit,
  gamma,
  gaussian,
  logNormal,
  Mixture,
  normal,
  uniform,
  weibull,
} from "mixtura";
import { peer } from "../peers/runner.mjs";
import { atLeast, atMost, figure, likelihoodGain, mismatch } from "../report.mjs";
import { bestOf, perCall, perIteration } from "../timing.mjs";
import { equalWeights, identity, random, rowCount } from "../workloads.mjs";

const FACTORIES = { beta, exponential, gamma, logNormal, normal, weibull };
const scipy = peer({ name: "SciPy", script: "scipy_intervals.py", requires: "scipy", packages: "python scipy" });
const mclust = peer({
  name: "mclust",
  script: "mclust_noise.R",
  requires: "mclust",
  packages: "r-base=4.5 r-mclust r-jsonlite",
});

/** Each family's parameters by name, and those of three components that overlap. */
// biome-ignore format: one family a line
const FAMILIES = {
  normal: [["mean", "sd"], [[8, 1], [11, 1.5], [16, 2]]],
  logNormal: [["meanLog", "sdLog"], [[0.5, 0.4], [1.8, 0.4], [3, 0.5]]],
  exponential: [["rate"], [[2], [0.3], [0.04]]],
  weibull: [["shape", "scale"], [[2, 2], [3, 7], [4, 18]]],
  gamma: [["shape", "rate"], [[4, 2], [12, 1.8], [20, 1.1]]],
  beta: [["alpha", "beta"], [[3, 14], [12, 12], [16, 4]]],
};

function modelOf(name, k = 3) {
  const [keys, numbers] = FAMILIES[name];
  const components = numbers.slice(0, k).map((own) => Object.fromEntries(keys.map((key, i) => [key, own[i]])));
  return new Mixture({ family: FACTORIES[name](), weights: equalWeights(k), components });
}

async function iteration(name, n) {
  const init = modelOf(name);
  const values = init.sample(n, { seed: 1 }).data.values;
  const { uniform: draw } = random(2);
  // Each end lies up to a quarter of the value away, so no two intervals are the same.
  const data = { lower: values.map((x) => x * (1 - draw() / 4)), upper: values.map((x) => x * (1 + draw() / 4)) };
  if (name === "beta") data.upper = data.upper.map((x) => Math.min(x, 1));
  const moves = name !== "weibull" && name !== "beta";
  const [few, many] = [1, name === "gamma" || name === "beta" ? 2 : 5];
  const run = (maxIterations) => fit(data, { init, maxIterations, tolerance: 0, accelerate: false });
  const { ms } = perIteration(run, 1, 21);
  const theirs = await scipy({ family: name, components: FAMILIES[name][1], few, many, moves }, data);
  return {
    rows: figure(n),
    ms: figure(ms),
    "SciPy's ms": figure(theirs?.ms),
    "speed-up": atLeast(theirs?.ms / ms, 3),
    problem: theirs && mismatch("SciPy", run(moves ? many : 0).logLikelihood, theirs.logLikelihood),
  };
}

const BUCKETS = 30;
const SAMPLES = 10;

/** The counts of n values, each drawn from the normal approximation to its Poisson. */
function histogramOf(model, n, seed) {
  const { normal: noise } = random(seed);
  const [low, high] = model.quantile([0.002, 0.998]);
  const inner = Array.from({ length: BUCKETS - 1 }, (_, i) => low * (high / low) ** (i / (BUCKETS - 2)));
  const edges = [0, ...inner, Infinity];
  const expected = model.logDensity({ edges, counts: inner.concat(0).fill(1) }).map((log) => n * Math.exp(log));
  return { edges, counts: expected.map((mean) => Math.max(0, Math.round(mean + Math.sqrt(mean) * noise()))) };
}

async function buckets(name, k, n) {
  const model = modelOf(name, k);
  const seeds = Array.from({ length: SAMPLES }, (_, seed) => seed + 1);
  const time = (inputs) => {
    const { ms, result } = perCall(() => inputs.map((data) => fit(data, { family: model.family, k })), 5);
    return { ms: ms / SAMPLES, result };
  };
  const histograms = seeds.map((seed) => histogramOf(model, n, seed));
  const raw = time(seeds.map((seed) => model.sample(300, { seed }).data));
  const { ms, result } = time(histograms);
  const theirs =
    name === "logNormal" ? await scipy({ components: FAMILIES[name][1].slice(0, k) }, histograms[0]) : undefined;
  return {
    ms: figure(ms),
    "300 values": figure(raw.ms),
    ratio: atMost(ms / raw.ms, 1),
    ...(name === "logNormal" && {
      "speed-up over SciPy": atLeast(theirs?.ms / ms),
      "log-likelihood gain": likelihoodGain(result[0].logLikelihood, theirs?.logLikelihood),
    }),
  };
}

async function background(n, d, clusters) {
  const { uniform: draw } = random(d);
  const corner = (value) => Array.from({ length: d }, value);
  const truth = new Mixture({
    family: combine(gaussian(), uniform()),
    weights: [...equalWeights(clusters).map((weight) => weight / 2), 0.5],
    components: [
      ...Array.from({ length: clusters }, () => ({ mean: corner(() => 4 + 32 * draw()), covariance: identity(d) })),
      { min: corner(() => 0), max: corner(() => 40) },
    ],
  });
  const { data, labels } = truth.sample(n, { seed: 1 });
  const { ms, result } = bestOf(() => fit(data, { family: truth.family, k: truth.k }));
  const theirs = await mclust({ d, clusters }, { data: data.values, noise: labels.map((j) => j === clusters) });
  return {
    ms: figure(ms),
    "mclust's ms": figure(theirs?.ms),
    "speed-up": atLeast(theirs?.ms / ms),
    "log-likelihood gain": likelihoodGain(result.logLikelihood, theirs?.logLikelihood, 1e-6),
  };
}

export default function tables({ quick }) {
  const n = rowCount(1_000_000, quick);
  return [
    {
      title: "An iteration over distinct intervals",
      note: "With k=3, against vectorised SciPy. For the Weibull and the beta, SciPy takes only the likelihood and its gradient.",
      cases: Object.keys(FAMILIES).map((name) => ({ name, run: () => iteration(name, n) })),
    },
    {
      title: `A histogram of ${BUCKETS} buckets`,
      note: "A default fit, beside that of 300 raw values from the same model. SciPy's BFGS starts from the true parameters.",
      cases: ["logNormal", "normal", "gamma", "weibull"].flatMap((name) =>
        (name === "logNormal" ? [1, 2, 3] : [3]).flatMap((k) =>
          [1e3, 1e6, 1e9].map((count) => ({
            name: `${name}, k=${k}, counting ${figure(count)}`,
            run: () => buckets(name, k, count),
          })),
        ),
      ),
    },
    {
      title: "Gaussians in a flat background",
      note: "A default fit, with half of the rows in the background. mclust starts from the true labels of the noise.",
      cases: [
        [2000, 2, 3],
        [rowCount(50_000, quick), 3, 5],
      ].map(([rows, d, clusters]) => ({
        name: `n=${figure(rows)} d=${d}, ${clusters} clusters`,
        run: () => background(rows, d, clusters),
      })),
    },
  ];
}
