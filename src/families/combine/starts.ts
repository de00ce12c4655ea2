// Starts for unlike components. An extra that knows its rows claims them, and the rest are partitioned as usual.

import { seededRandom } from "../../base/math/random";
import { copyOf, copyRange, range, sum, zeros } from "../../base/math/vector";
import type { Emission, Starts } from "../../contract/emission";
import type { Extras } from "../../contract/extras";
import { featuresOf } from "../../contract/features";
import { offsetOf } from "../../contract/model";
import { pickBatch } from "../../data/rows";
import { stratifiedDraws } from "../../data/stratified";
import type { Members } from "./members";
import { kindOf } from "./schema";

export function combinedStarts(members: Members): Starts {
  const { starts } = members.emissions[0];
  /** The main family's scale may have no place for another's row, so that is shown as the least of its own. */
  const features: Starts["features"] = (rows, d) => {
    const own = range(rows.length / d).filter((i) => members.produces(0, rows, i * d, d));
    const least = own.reduce((best, i) => (rows[i * d] < rows[best * d] ? i : best), own[0] ?? 0);
    const shown = copyOf(rows);
    for (let at = 0; at < rows.length; at += d)
      if (!members.produces(0, rows, at, d)) copyRange(rows, least * d, d, shown, at);
    return featuresOf(starts, shown, d);
  };
  return {
    ...starts,
    ...(members.tests[0] && { features }),
    cover: (profile, values, at) => starts.cover(members.profile(profile, 0), values, at),
    // Any clump of a background can hold a cluster.
    manyOptima: members.emissions.some(({ starts, atom }) => starts.claim && atom === undefined),
    cost: (d) => starts.cost(d) + 8,
  };
}

export function extrasOf(members: Members): Extras<Emission> {
  const { emissions } = members;
  const count = emissions.length - 1;
  const kinds = range(count).map((extra) => extra + 1);
  const isAtom = (value: number): boolean => emissions.some(({ atom }) => atom === value);
  return {
    members: emissions,
    count,
    kindOf,
    cover(profile, components) {
      for (const kind of kinds) {
        const [at, end] = [0, 1].map((next) => offsetOf(components, components.k - count - 1 + kind + next));
        components.values.fill(0, at, end)[end - 1] = kind;
        emissions[kind].starts.cover(members.profile(profile, kind), components.values, at);
      }
    },
    spreadShare({ values, weights }) {
      return sum(weights.filter((_, i) => !isAtom(values[i]))) / sum(weights);
    },
    thinned(sample, size, seed) {
      const { values, weights } = sample;
      if (weights.length < 2 * size) return undefined;
      const spread = weights.map((weight, i) => (isAtom(values[i]) ? 0 : weight));
      const perDraw = sum(spread) / size;
      const drawn = weights.map((weight, i) => weight - spread[i]);
      for (const i of stratifiedDraws(size, sum(spread), seededRandom(seed))(spread.length, spread))
        drawn[i] += perDraw;
      const kept = range(drawn.length).filter((i) => drawn[i] > 0);
      return { ...pickBatch({ ...sample, weights: drawn }, 1, kept), perDraw, complete: false };
    },
    revived(model, share) {
      const lacking = range(model.k).filter((j) => kindOf(model, j) > 0 && model.weights[j] === 0);
      if (lacking.length === 0) return model;
      const total = 1 + share * lacking.length;
      return { ...model, weights: model.weights.map((weight, j) => (lacking.includes(j) ? share : weight) / total) };
    },
    labels(sample, k, index, random, partition) {
      const { values, weights } = sample;
      const d = values.length / weights.length;
      const labels = zeros(weights.length).fill(-1);
      const labelOf = (kind: number): number => k - count - 1 + kind;
      const exact = (kind: number): number => Number(emissions[kind].atom !== undefined);
      // Point masses claim last, so that they have their rows whatever a background claims.
      for (const kind of [...kinds].sort((a, b) => exact(a) - exact(b)))
        for (const i of emissions[kind].starts.claim?.(sample, index) ?? []) labels[i] = labelOf(kind);
      labels.forEach((label, i) => {
        if (label >= 0 || members.produces(0, values, i * d, d)) return;
        labels[i] = labelOf(kinds.find((kind) => members.produces(kind, values, i * d, d)) ?? 0);
      });

      const others = kinds.filter((kind) => !emissions[kind].starts.claim);
      const groups = k - count + others.length;
      let rows = range(labels.length).filter((i) => labels[i] < 0);
      if (rows.length < groups) rows = range(labels.length).filter((i) => members.produces(0, values, i * d, d));
      if (rows.length === 0) return labels;
      const parts =
        groups > 1 && rows.length >= groups ? partition(pickBatch(sample, d, rows), groups) : zeros(rows.length);
      // The other extras take the lowest groups in the first start, the highest in the second, and then any.
      const places = range(groups).map((group) =>
        index > 1 ? random() : (index === 0 ? 1 : -1) * values[rows[Math.max(0, parts.indexOf(group))] * d],
      );
      const order = range(groups).sort((a, b) => places[a] - places[b]);
      rows.forEach((row, i) => {
        const rank = order.indexOf(parts[i]);
        labels[row] = rank < others.length ? labelOf(others[rank]) : rank - others.length;
      });
      return labels;
    },
  };
}
