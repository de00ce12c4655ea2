// The labelled tables of data/labelled/, and their splits into fitted and new rows.

import { readdirSync, readFileSync } from "node:fs";
import { random } from "../workloads.mjs";

const FOLDER = new URL("../../data/labelled/", import.meta.url);
const FITTED_SHARE = 0.7;
const SPLITS = 3;

/** Chosen before any result was seen. Never tune on these: they tell whether the tuning carries over. */
const HELD_OUT = ["biopsy", "crabs", "gapminder", "penguins", "shuttle", "votes", "weather"];

const names = readdirSync(FOLDER)
  .filter((file) => file.endsWith(".csv"))
  .map((file) => file.slice(0, -".csv".length));

export const tableGroups = { tuning: names.filter((name) => !HELD_OUT.includes(name)), "held-out": HELD_OUT };

/** The least gap between a column's values. The tables' constant columns hold whole numbers, so theirs is 1. */
function stepOf(column) {
  const levels = Float64Array.from(new Set(column)).sort();
  const gaps = levels.subarray(1).map((level, i) => level - levels[i]);
  return gaps.length > 0 ? Math.min(...gaps) : 1;
}

export function readTable(name) {
  const [, ...lines] = readFileSync(new URL(`${name}.csv`, FOLDER), "utf8")
    .trim()
    .split("\n");
  return labelledTable(lines.map((line) => line.split(",").map(Number)));
}

/** A table from rows that have their class last. */
export function labelledTable(rows) {
  const classes = rows.map((row) => row.pop());
  const steps = rows[0].map((_, a) => stepOf(rows.map((row) => row[a])));
  return { rows, classes, steps, n: rows.length, d: steps.length, k: new Set(classes).size };
}

/**
 * Each split has the rows and classes of its `fitted` and `fresh` parts. `jittered` holds the fresh rows with each
 * value moved uniformly within half a step, so that a spike on a grid earns no density.
 */
export function splitsOf({ rows, classes, steps, n }) {
  const part = (indices) => ({ rows: indices.map((i) => rows[i]), classes: indices.map((i) => classes[i]) });
  return Array.from({ length: SPLITS }, (_, split) => {
    const { uniform } = random(split + 1);
    const keys = rows.map(uniform);
    const order = [...rows.keys()].sort((i, j) => keys[i] - keys[j]);
    const cut = Math.round(FITTED_SHARE * n);
    const fresh = part(order.slice(cut));
    const jittered = fresh.rows.map((row) => row.map((value, a) => value + (uniform() - 0.5) * steps[a]));
    return { fitted: part(order.slice(0, cut)), fresh, jittered };
  });
}
