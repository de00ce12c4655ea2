// The side modules, and the exports of each one's entry in assembly/side/. Pass one to `Instance.side` for its kernels.
// A bundler keeps only those that the imported families name.

import {
  analyser,
  box,
  categorical,
  checksum,
  deviance,
  intervals,
  lifetimeIntervals,
  logScale,
  negativeBinomial,
  quadratureIntervals,
  regression,
  screened,
  student,
  tabulatedIntervals,
} from "../generated/binaries";
import type { WasmModule } from "./module";

/** `last` is the cutoff of the log-densities, or where the statistics go. */
type AnalyserKernel = (
  x: number,
  span: number,
  d: number,
  k: number,
  rank: number,
  table: number,
  joint: number,
  scratch: number,
  last: number,
) => void;

export const ANALYSER_KERNELS: WasmModule<Record<"analyserLogJoint" | "analyserMoments", AnalyserKernel>> = analyser;

export const BOX_KERNELS: WasmModule<{
  boxLogJoint(x: number, span: number, d: number, table: number, joint: number): void;
  boxIntervals: IntervalKernel;
}> = box;

export const CATEGORICAL_KERNELS: WasmModule<{
  findSlots(x: number, span: number, d: number, sizes: number, slots: number): void;
  levelLogJoint(slots: number, span: number, d: number, k: number, table: number, line: number, joint: number): void;
  levelCounts(slots: number, span: number, d: number, k: number, r: number, line: number, sums: number): void;
}> = categorical;

export const CHECKSUM_KERNELS: WasmModule<{
  hashColumn(values: number, count: number, hashes: number, neutral: number): number;
}> = checksum;

export const DEVIANCE_KERNELS: WasmModule<{
  gammaLogJoint(
    x: number,
    span: number,
    constant: number,
    mean: number,
    shape: number,
    joint: number,
    deviance: number,
  ): void;
  subtractCountDeviance(x: number, span: number, rate: number, exposure: number, joint: number): void;
}> = deviance;

export const INTERVAL_KERNELS: WasmModule<{
  prepareEnds(x: number, ends: number, span: number, out: number): void;
  addLogs(joint: number, span: number, offset: number, out: number, logs: number): void;
  normalIntervals: IntervalKernel;
}> = intervals;

export const LIFETIME_INTERVAL_KERNELS: WasmModule<{
  logEnds(ends: number, span: number): void;
  exponentialIntervals: IntervalKernel;
  gammaIntervals: IntervalKernel;
  weibullIntervals: IntervalKernel;
}> = lifetimeIntervals;

export const LOG_SCALE_KERNELS: WasmModule<{
  weibullLogJoint: LogScale;
  logNormalLogJoint: LogScale;
  powerSums(
    y: number,
    span: number,
    centre: number,
    r: number,
    w: number,
    base: number,
    factor: number,
    sums: number,
  ): void;
}> = logScale;

export const NEGATIVE_BINOMIAL_KERNELS: WasmModule<{
  addLogGammas(x: number, span: number, size: number, joint: number, out: number): void;
}> = negativeBinomial;

export const QUADRATURE_INTERVAL_KERNELS: WasmModule<{
  betaIntervals: IntervalKernel;
  studentIntervals: IntervalKernel;
  poissonIntervals: IntervalKernel;
  negativeBinomialIntervals: IntervalKernel;
}> = quadratureIntervals;

export const REGRESSION_KERNELS: WasmModule<{
  responseLogJoint(
    kind: number,
    y: number,
    span: number,
    constant: number,
    factor: number,
    joint: number,
    out: number,
  ): void;
}> = regression;

export const SCREENED_KERNELS: WasmModule<{
  findReaches(d: number, k: number, table: number, own: number, cutoff: number, out: number): void;
  screenTile(
    x: number,
    lengths: number,
    span: number,
    d: number,
    k: number,
    table: number,
    coarse: number,
    index: number,
    round: boolean,
    cutoff: number,
    scratch: number,
    joint: number,
    weights: number,
    summary: number,
    sums: number,
  ): number;
}> = screened;

export const STUDENT_KERNELS: WasmModule<{
  studentLogJoint(joint: number, span: number, constant: number, nu: number, power: number, out: number): void;
  studentWeights(columns: number, span: number, r: number, out: number, sums: number): void;
}> = student;

export const TABULATED_INTERVAL_KERNELS: WasmModule<{
  locateEnds(ends: number, span: number, table: number, out: number): void;
  lookUpRows(work: number, span: number, table: number, weights: number, plain: boolean, sum: number): void;
  anyLeft(work: number, span: number): boolean;
  addMoments(work: number, span: number, table: number): void;
  gatherRows(
    x: number,
    span: number,
    columns: number,
    work: number,
    exact: boolean,
    out: number,
    count: number,
  ): number;
}> = tabulatedIntervals;

export type IntervalKernel = (ends: number, span: number, table: number, joint: number, out: number) => void;

type LogScale = (
  y: number,
  span: number,
  flags: number,
  logWeight: number,
  location: number,
  slope: number,
  logSlope: number,
  joint: number,
  out: number,
) => void;
