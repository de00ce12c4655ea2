import * as mixtura from "mixtura";
import { packagedTable } from "../peers/native.mjs";
import { summaryCells, tableCells } from "../quality/cells.mjs";
import { ourFitter, ourScorer, peerFitters, sklearnScorer } from "../quality/fitters.mjs";
import { accuracy, assess, mean } from "../quality/measures.mjs";
import { labelledTable, readTable, splitsOf, tableGroups } from "../quality/tables.mjs";
import { atLeast, figure, sizeLabel } from "../report.mjs";
import { bestOf } from "../timing.mjs";

/** A quick run leaves out tables with more values than this. */
const QUICK_VALUES = 2000;
/** The percentage of new digits to label right, by covariance. */
const DIGIT_TARGETS = { full: 96.5, diagonal: 88 };

/** R's packages hold these. mclust would take hours on them. */
const LARGE_TABLES = ["diamonds", "flchain", "letters", "satellite", "shuttle", "spam", "storms", "txhousing"];

/** The best of five calls on each split. Taken before any other fit, it is mostly that of unoptimised JavaScript. */
function earlyTime(table) {
  return mean(splitsOf(table).map(({ fitted }) => bestOf(() => mixtura.fit(fitted.rows, { k: table.k })).ms));
}

async function compare({ table, earlyMs }, fitters) {
  const ours = await assess(ourFitter(mixtura), table);
  const peers = {};
  for (const [name, fitter] of Object.entries(fitters)) peers[name] = await assess(fitter, table);
  return { ours, peers, earlyMs };
}

/** A group's table, and its summary, which share each comparison. `prepare` is called before each. */
function groupReport(group, entries, fitters, prepare) {
  const resultOf = (entry) => {
    prepare?.();
    entry.result ??= compare(entry, fitters);
    return entry.result;
  };
  const summarize = async () => {
    const results = [];
    for (const entry of entries) results.push(await resultOf(entry));
    return summaryCells(results);
  };
  return {
    table: {
      title: `Default fits on ${group} tables`,
      note: "The mean log-density of new rows, the adjusted Rand index against the classes, and milliseconds.",
      cases: entries.map((entry) => ({
        name: `${entry.name} ${sizeLabel(entry.table)}`,
        run: async () => tableCells(await resultOf(entry)),
      })),
    },
    summary: { name: group, run: summarize },
  };
}

function keptReports(quick) {
  const groups = Object.entries(tableGroups).map(([group, names]) => [
    group,
    names
      .map((name) => ({ name, table: readTable(name) }))
      .filter(({ table }) => !quick || table.n * table.d <= QUICK_VALUES),
  ]);
  const timeEarly = () => {
    for (const [, entries] of groups) for (const entry of entries) entry.earlyMs ??= earlyTime(entry.table);
  };
  return groups.map(([group, entries]) => groupReport(group, entries, peerFitters, timeEarly));
}

async function largeReports() {
  const entries = [];
  for (const name of LARGE_TABLES) {
    const rows = await packagedTable({ name });
    if (rows === null) return [];
    entries.push({ name, table: labelledTable(rows) });
  }
  return [groupReport("large", entries, { "scikit-learn": peerFitters["scikit-learn"] })];
}

async function classifyDigits(covariance) {
  const digits = readTable("digits");
  const ours = await accuracy(ourScorer(mixtura, covariance), digits);
  const theirs = await accuracy(sklearnScorer(covariance), digits);
  return {
    mixtura: atLeast(100 * ours, DIGIT_TARGETS[covariance], "%"),
    "scikit-learn": figure(theirs && 100 * theirs, "%"),
  };
}

export default async ({ quick }) => {
  const reports = [...keptReports(quick), ...(quick ? [] : await largeReports())];
  return [
    ...reports.map(({ table }) => table),
    { title: "Quality in sum", note: "Speed-ups are geometric means.", cases: reports.map(({ summary }) => summary) },
    {
      title: "One Gaussian per digit",
      note: "New rows labelled right.",
      cases: Object.keys(DIGIT_TARGETS).map((name) => ({ name, run: () => classifyDigits(name) })),
    },
  ];
};
