// Weighted values that stand for a distribution within an interval, for a user's family.

import type { Distribution } from "../../contract/distribution";

/** The twelve-point Gauss–Legendre rule for a mean over [−1, 1]: each node above 0, with its weight. */
const RULE = [
  [0.1252334085114689, 0.12457352290670139],
  [0.3678314989981802, 0.1167462682691774],
  [0.5873179542866175, 0.10158371336153296],
  [0.7699026741943047, 0.08003916427167311],
  [0.9041172563704749, 0.05346966299765921],
  [0.9815606342467192, 0.023587668193255914],
];
/** A density this many nats below the highest adds less than rounding does. */
const NEGLIGIBLE = 38;
const MOST_PANELS = 400;
/** Whole numbers are taken one by one for twice this many, and then in ever longer runs, each by its middle. */
const SINGLE_STEPS = 2048;

/** The values, and the logarithm of the probability that each stands for. */
export interface Nodes {
  readonly values: number[];
  readonly logMasses: number[];
}

/** A change of variable that takes the support to the whole line, where densities are smooth and their tails fall fast. */
interface Scale {
  forward(x: number): number;
  back(y: number): number;
  /** ln dx/dy. */
  logStretch(y: number): number;
}

function scaleOf({ least, most, mode, width }: Distribution): Scale {
  if (least === -Infinity && most === Infinity) {
    return {
      forward: (x) => Math.asinh((x - mode) / width),
      back: (y) => mode + width * Math.sinh(y),
      logStretch: (y) => Math.log(width * Math.cosh(y)),
    };
  }
  if (most === Infinity)
    return { forward: (x) => Math.log(x - least), back: (y) => least + Math.exp(y), logStretch: (y) => y };
  if (least === -Infinity)
    return { forward: (x) => -Math.log(most - x), back: (y) => most - Math.exp(-y), logStretch: (y) => -y };
  const span = most - least;
  return {
    forward: (x) => Math.log((x - least) / (most - x)),
    back: (y) => least + span / (1 + Math.exp(-y)),
    logStretch: (y) => Math.log(span) - Math.abs(y) - 2 * Math.log1p(Math.exp(-Math.abs(y))),
  };
}

/** Sums outwards from the mode, for a distribution on the whole numbers. */
function wholeNodes(part: Distribution, lower: number, upper: number, { values, logMasses }: Nodes): void {
  const [low, high] = [Math.max(Math.floor(lower) + 1, part.least), Math.min(Math.floor(upper), part.most)];
  const start = Math.min(Math.max(part.mode, low), high);
  const top = low <= high ? part.logDensity(start) : -Infinity;
  for (const sign of top > -Infinity ? [1, -1] : []) {
    const room = sign > 0 ? high - start : start - low;
    for (let done = sign > 0 ? 0 : 1; done <= room; ) {
      const half = Math.floor(Math.min(done / SINGLE_STEPS, room - done) / 2);
      const x = start + sign * (done + half);
      const log = part.logDensity(x) + Math.log(2 * half + 1);
      if (!(log > top - NEGLIGIBLE)) break;
      values.push(x);
      logMasses.push(log);
      done += 2 * half + 1;
    }
  }
}

/** Lays panels outwards from the bulk, each as long as the rule can integrate, until the density is negligible. */
function continuousNodes(part: Distribution, lower: number, upper: number, { values, logMasses }: Nodes): void {
  const { least, most, mode, width } = part;
  const [low, high] = [Math.max(lower, least), Math.min(upper, most)];
  if (!(low < high)) return;
  const add = (from: number, to: number, back: Scale["back"], logDensity: (y: number) => number): void => {
    for (const [node, weight] of RULE) {
      for (const y of [from + ((to - from) * (1 - node)) / 2, from + ((to - from) * (1 + node)) / 2]) {
        values.push(back(y));
        logMasses.push(logDensity(y) + Math.log(weight * Math.abs(to - from)));
      }
    }
  };
  const { forward, back, logStretch } = scaleOf(part);
  const ends = [forward(low), forward(high)];
  // A change of variable would round away the width of a very narrow interval.
  if (ends[1] - ends[0] < 0.01 && high - low < width && Math.abs(part.logDensity(high) - part.logDensity(low)) < 1) {
    add(low, high, (x) => x, part.logDensity);
    return;
  }
  const logDensity = (y: number): number => {
    const x = back(y);
    return x > least && x < most ? part.logDensity(x) + logStretch(y) : -Infinity;
  };
  // A density that peaks at an end of its support has its bulk a little way in.
  const centre = forward(Math.min(Math.max(mode, least + width), most - width));
  const start = Math.min(Math.max(centre || 0, ends[0]), ends[1]);
  for (const end of ends) {
    let [y, here, step] = [start, logDensity(start), 1];
    for (let top = here, panels = 0; y !== end && here > top - NEGLIGIBLE && panels < MOST_PANELS; panels++) {
      const next = Math.abs(end - y) <= step ? end : y + Math.sign(end - y) * step;
      const there = logDensity(next);
      // Further down, a panel needs fewer digits.
      const slack = 1 + (top - here) / 6;
      const bend = Math.abs(logDensity((y + next) / 2) - (here + there) / 2);
      if (!(Math.abs(there - here) < 6 * slack && bend < 0.3 * slack)) {
        step = Math.abs(next - y) / 2;
        if (step < 1e-15 * Math.abs(y)) break;
        continue;
      }
      add(y, next, back, logDensity);
      [y, here, top] = [next, there, Math.max(top, there)];
      step = Math.min(2 * step, 1.5 + Math.max(0, top - here) / 2 + Math.abs(y - start) / 8);
    }
  }
}

export function nodesWithin(part: Distribution, lower: number, upper: number): Nodes {
  const nodes: Nodes = { values: [], logMasses: [] };
  (part.slope ? continuousNodes : wholeNodes)(part, lower, upper, nodes);
  return nodes;
}

/** The logarithm of the nodes' total probability. */
export function logTotal({ logMasses }: Nodes): number {
  const top = logMasses.reduce((a, b) => Math.max(a, b), -Infinity);
  return top === -Infinity ? top : top + Math.log(logMasses.reduce((total, log) => total + Math.exp(log - top), 0));
}
