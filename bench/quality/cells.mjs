// The report's cells. A result is `{ ours, peers }`, where `peers` holds each peer's assessment by name.

import { atLeast, figure } from "../report.mjs";
import { mean } from "./measures.mjs";

/** A density this far below the better peer's, per row, still counts as near it. */
const NEAR = 0.5;
const NEAR_PERCENT = (100 * 15) / 16;
const RAND_LEAD = 0.07;

const FORMATS = {
  density: (value) => (value === -Infinity ? "failed" : value < -1e4 ? value.toExponential(0) : value.toFixed(2)),
  rand: (value) => value.toFixed(2),
  ms: figure,
};

/** Our density less the better peer's; NaN if a peer is missing. */
const densityLead = ({ ours, peers }) => ours.density - Math.max(...Object.values(peers).map((peer) => peer?.density));

export function tableCells(result) {
  const cells = {};
  for (const [measure, format] of Object.entries(FORMATS)) {
    cells[`${measure}: mixtura`] = format(result.ours[measure]);
    for (const [name, peer] of Object.entries(result.peers)) {
      cells[`${measure}: ${name}`] = peer ? format(peer[measure]) : "skipped";
    }
  }
  if (densityLead(result) < -NEAR) cells["density: mixtura"] += " **lower**";
  return cells;
}

export function summaryCells(results) {
  const near = results.map(densityLead).map((lead) => (Number.isNaN(lead) ? lead : Number(lead >= -NEAR)));
  const cells = {
    tables: String(results.length),
    "density near or above the better peer's": atLeast(100 * mean(near), NEAR_PERCENT, "%"),
    "mean Rand": figure(mean(results.map(({ ours }) => ours.rand))),
  };
  for (const name of Object.keys(results[0].peers)) {
    const over = (compare) => mean(results.map(({ ours, peers }) => compare(ours, peers[name])));
    const lead = over((ours, peer) => ours.rand - peer?.rand);
    cells[`Rand above ${name}`] = atLeast(lead, RAND_LEAD, "");
    cells[`speed-up on ${name}`] = atLeast(Math.exp(over((ours, peer) => Math.log(peer?.ms / ours.ms))));
  }
  const early = mean(results.map(({ earlyMs, peers }) => Math.log(peers["scikit-learn"]?.ms / earlyMs)));
  cells["on scikit-learn, in the first calls"] = Number.isNaN(early) ? undefined : figure(Math.exp(early), "×");
  return cells;
}
