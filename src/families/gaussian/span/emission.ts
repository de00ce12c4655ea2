// Full or tied covariances for fewer rows than variables, at a cost of n²·d and not d³.
//
// With so few rows, the prior leaves a component nothing of its own but its mean and its volume: Σ_j = volume_j·shape.
// The shape follows from which rows belong together (shape.ts). So this emission, which stands in for the family's
// own on one set of rows, keeps that in place of matrices. A component's numbers are
//
//   d means │ its volume │ the shape's strength │ n weights: of the rows that were its own when the prior was chosen

import { copyOf, copyRange, range, sum, toArray, zeros } from "../../../base/math/vector";
import type { Emission, Seen } from "../../../contract/emission";
import { Bound, type Components, offsetOf, type Prior, setBound } from "../../../contract/model";
import { Schema } from "../../../contract/schema";
import { listShape, VECTOR } from "../../../contract/shapes";
import { combinations, transposed } from "../../../wasm/products";
import { LowRankCovariance } from "../low-rank";
import { FIRST_STRENGTH, hasOneShape, TIED_STRENGTH, volumeCost, volumeOf } from "../prior";
import { meanLogOccam, roundingOf } from "../shrinkage";
import type { Structure } from "../structure";
import { rowFinder, spanKernel } from "./kernel";
import { Scatter } from "./shape";

/** With fewer variables, matrices cost next to nothing. */
const LEAST_VARIABLES = 64;

interface SpanPrior extends Prior {
  /** As in `CovariancePrior`. */
  readonly rows: number;
  readonly cost: number;
  /** tr(shape⁻¹·rounding). */
  readonly blur: number;
}

/** The stand-in for the family's `own` emission on the rows seen, if they are wide and are to be shrunk by default. */
export function spanEmission(own: Emission, structure: Structure, seen: Seen): Emission | undefined {
  const { sample, profile, rows: evidence } = seen;
  const d = profile.survey.mean.length;
  const n = sample.weights.length;
  if (!seen.isDefault || !seen.complete || d < LEAST_VARIABLES || n >= d || !hasOneShape(evidence, d)) return undefined;
  const { mean: centre } = profile.survey;
  const centred = sample.values.map((value, i) => value - centre[i % d]);
  const rounding = roundingOf(profile, d, structure);
  const spread = rounding.map((least, a) => least + profile.survey.variance[a]);
  const find = rowFinder(sample.values, d);
  // A model must stay plain data, so its shape is kept beside it.
  const shapes = new WeakMap<Float64Array, LowRankCovariance>();

  const volumeAt = (model: Components, j: number): number => offsetOf(model, j) + d;
  const shapeOf = (model: Components): LowRankCovariance => {
    const { k, values } = model;
    let shape = shapes.get(values);
    if (shape === undefined) {
      const members = zeros(k * n);
      for (let j = 0; j < k; j++) copyRange(values, volumeAt(model, j) + 2, n, members, j * n);
      const volumes = zeros(k).map((_, j) => values[volumeAt(model, j)]);
      shape = members.some(Boolean)
        ? new Scatter(centred, members, volumes, rounding).shape(values[d + 1])
        : new LowRankCovariance(spread, zeros(0));
    }
    shapes.set(values, shape);
    return shape;
  };

  /** As `choosePrior` does. `responsibilities` is k×n, and each row counts wholly for the component that has most of it. */
  const choosePrior = (next: Components, responsibilities: Float64Array, unit: number): SpanPrior => {
    const { k, values } = next;
    const members = zeros(k * n);
    for (let i = 0; i < n; i++) {
      const cells = range(k).map((j) => j * n + i);
      const best = cells.reduce((a, b) => (responsibilities[b] > responsibilities[a] ? b : a));
      for (const cell of cells) members[best] += responsibilities[cell] / unit;
    }
    const pooled = k === 1 || structure.shared;
    let strength = values[d + 1];
    let volumes = zeros(k).fill(1);
    let scatter = new Scatter(centred, members, volumes, rounding);
    const { rows, counts } = scatter;
    let cost = (d * Math.log(rows)) / 2;
    if (!pooled) {
      volumes = scatter
        .traces(TIED_STRENGTH, scatter.shape(TIED_STRENGTH))
        .map((own, j) => volumeOf((rows * own) / d, counts[j], d));
      cost += sum(counts.map((count) => volumeCost(count, d)));
      scatter = new Scatter(centred, members, volumes, rounding);
    }
    strength = scatter.bestStrength(strength);
    const shape = scatter.shape(strength);
    const fitted = scatter.logDiagonal - shape.logDeterminant + d - sum(scatter.traces(strength, shape));
    cost += (rows * fitted) / 2 - scatter.logEvidence(strength, shape);
    for (let j = 0; j < k; j++) {
      values.set([volumes[j], strength], volumeAt(next, j));
      copyRange(members, j * n, n, values, volumeAt(next, j) + 2);
    }
    shapes.set(values, shape);
    return { strength: pooled ? strength : TIED_STRENGTH, rows, cost, blur: shape.traceAgainst(rounding) };
  };

  return {
    family: own.family,
    columns: {},
    location: own.location,
    sampler: own.sampler,
    schema: new Schema({
      mean: { domain: "real", shape: VECTOR },
      covariance: { domain: "real", shape: listShape(() => n + 2), free: structure.parameterCount },
    }),
    starts: {
      cost: () => 4 * d + n * n,
      cover: (_, values, at) => values.set([...centre, 1, FIRST_STRENGTH], at),
    },
    // Responsibilities are all but 0 or 1 here, so EM ends in a step or two and has nothing to extrapolate.
    geometry: { restore: () => false, sensitivity: () => undefined },
    spread: { rowsAbsorbed: structure.rowsAbsorbed, logWidth: () => 0, unresolved: () => 0 },
    kernel: (model) => spanKernel(model, shapeOf(model), n, find),

    maximize(next, anchor, { counts, summary, at }, { shrinking, afresh }) {
      const responsibilities = copyOf(summary, at, next.k * n);
      const totals = combinations(responsibilities, centred, d);
      counts.forEach((count, j) => {
        for (let a = 0; count > 0 && a < d; a++) {
          next.values[offsetOf(next, j) + a] = centre[a] + totals[j * d + a] / count;
          if (!shrinking && profile.isConstant(a)) setBound(next, j, a, Bound.floor);
        }
      });
      if (shrinking && (afresh || !next.prior)) next.prior = choosePrior(next, responsibilities, shrinking.unit);
      else shapes.set(next.values, shapeOf(anchor));
      return "done";
    },

    shrinkage: {
      // Each covariance is its target.
      penalty: () => 0,
      offsets: (model) =>
        zeros(model.k).map((_, j) => -(model.prior as SpanPrior).blur / model.values[volumeAt(model, j)] / 2),
      logOccam(model) {
        const { rows, cost } = model.prior as SpanPrior;
        const shape = shapeOf(model);
        const diagonal = shape.diagonal();
        const volume = (j: number): number => model.values[volumeAt(model, j)];
        const logDeterminantOf = (j: number): number => shape.logDeterminant + d * Math.log(volume(j));
        return meanLogOccam(model, rows, centre, spread, logDeterminantOf, (j, a) => volume(j) * diagonal[a]) - cost;
      },
    },

    standIn: {
      sample,
      components(model) {
        const { variances, loadings, weight } = shapeOf(model);
        const shape = loadings.length > 0 ? combinations(transposed(loadings, d), loadings, d) : zeros(d * d);
        for (let a = 0; a < d; a++) shape[a * d + a] += variances[a] / weight;
        return range(model.k).map((j) => ({
          mean: toArray(model.values, offsetOf(model, j), d),
          covariance: range(d).map((a) => {
            const row = new Array<number>(d);
            for (let b = 0, scale = weight * model.values[volumeAt(model, j)]; b < d; b++)
              row[b] = scale * shape[a * d + b];
            return row;
          }),
        }));
      },
    },
  };
}
