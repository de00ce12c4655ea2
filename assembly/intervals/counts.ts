// Intervals of counts, summed by panels.ts. A panel is up to twelve whole numbers or, where the probabilities change
// slowly, a Gauss rule for a longer run of them. So a row's cost does not grow with its counts.

import { addLogGammas } from "../families/negative-binomial";
import { HIGH, LOW, WIDTH, WORK } from "./ends";
import { gaussRule, NODE_SPAN, NODES, RULE_BYTES } from "./gauss-rule";
import {
  addPanel,
  beginRow,
  beginSide,
  endRow,
  LOGS,
  MOST_PANELS,
  placeRule,
  smoothLength,
  statisticAt,
  WEIGHTS,
} from "./panels";

/** The table: the least count, the most and the mode; then a and b, where P(x + 1) / P(x) = (a·x + b) / (x + 1). */
const LEAST = 0;
const MOST = 8;
const MODE = 16;
const GROWTH = 24;
const RATE = 32;
/** Then the log-probability's constant. A negative binomial adds its slope and its size, as its ordinary kernel has them. */
const CONSTANT = 40;
const SLOPE = 48;
const SIZE = 56;

const SHORTEST_RUN: f64 = 32;
/** From here up, Stirling's series has converged. No run starts lower, so the counts below are whole. */
const LARGE: f64 = 16;
const RULE: usize = memory.data(RULE_BYTES, 16);

/** x·ln rate − rate − ln x!. */
function logPoisson(x: f64, rate: f64): f64 {
  if (x === 0) return -rate;
  if (x < LARGE) {
    let factorial: f64 = 1;
    for (let n: f64 = 2; n <= x; n++) factorial *= n;
    return x * Math.log(rate) - rate - Math.log(factorial);
  }
  const s = 1 / (x * x);
  const stirling = (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s / 1188)))) / x;
  const excess = (rate - x) / x;
  const log = excess > -0.5 ? Math.log1p(excess) : Math.log(rate) - Math.log(x);
  return x * (log - excess) - stirling - 0.5 * Math.log(2 * Math.PI * x);
}

/** The last statistic is x. A negative binomial's first two are the columns of `addLogGammas`. */
function addNodes(panel: usize, span: usize, table: usize, statistics: usize): bool {
  for (let p = panel; p < panel + span; p += 8) {
    const x = load<f64>(p);
    const log =
      statistics === 1 ? logPoisson(x, load<f64>(table, RATE)) : x * load<f64>(table, SLOPE) + logPoisson(x, 1) + 1;
    store<f64>(p, log, LOGS);
    store<f64>(statisticAt(p, statistics - 1), x);
  }
  if (statistics > 1) addLogGammas(panel, span, load<f64>(table, SIZE), panel + LOGS, statisticAt(panel, 0));
  return addPanel(panel, span, statistics);
}

function lengthAt(x: f64, table: usize): f64 {
  if (x < LARGE) return 0;
  const growth = load<f64>(table, GROWTH);
  const next = growth * x + load<f64>(table, RATE);
  return smoothLength(Math.log(next / (x + 1)), growth / next - 1 / (x + 1), x);
}

/** Sums `room` counts from `start`, upwards or downwards. */
function sumSide(panel: usize, table: usize, statistics: usize, start: f64, sign: f64, room: f64): void {
  beginSide();
  let done: f64 = 0;
  for (let panels = 0; done < room && panels < MOST_PANELS; panels++) {
    const from = start + sign * done;
    let length = room - done < SHORTEST_RUN ? 0 : floor(min(lengthAt(from, table), room - done));
    while (length >= SHORTEST_RUN && length > 1.25 * lengthAt(from + sign * length, table))
      length = floor(0.7 * length);
    let span = NODE_SPAN;
    if (length >= SHORTEST_RUN) {
      gaussRule(length, RULE);
      placeRule(panel, RULE, from - sign / 2, sign * length);
    } else {
      length = min(room - done, <f64>NODES);
      span = <usize>ceil(length / 2) * 16;
      for (let p = panel, i: f64 = 0; p < panel + span; p += 8, i++) {
        store<f64>(p, from + sign * min(i, length - 1));
        store<f64>(p, i < length ? 1 : 0, WEIGHTS);
      }
    }
    if (!addNodes(panel, span, table, statistics)) break;
    done += length;
  }
}

function sumRows(ends: usize, span: usize, table: usize, joint: usize, out: usize, statistics: usize): void {
  for (let row: usize = 0; row < span; row += 8) {
    const lower = load<f64>(ends + row, LOW);
    const low = max(load<f64>(ends + row, WIDTH) === 0 ? lower : floor(lower) + 1, load<f64>(table, LEAST));
    const high = min(floor(load<f64>(ends + row, HIGH)), load<f64>(table, MOST));
    beginRow();
    if (low <= high) {
      const start = min(max(load<f64>(table, MODE), low), high);
      sumSide(ends + WORK, table, statistics, start, 1, high - start + 1);
      sumSide(ends + WORK, table, statistics, start - 1, -1, start - low);
    }
    endRow(joint + row, out + row, statistics, load<f64>(table, CONSTANT));
  }
}

/** A Bernoulli is a Poisson too, cut off at 1, with its odds for the rate. */
export function poissonIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  sumRows(ends, span, table, joint, out, 1);
}

export function negativeBinomialIntervals(ends: usize, span: usize, table: usize, joint: usize, out: usize): void {
  sumRows(ends, span, table, joint, out, 3);
}
