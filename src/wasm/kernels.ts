/** For `combineColumns`. */
export const Operation = { add: 0, subtract: 1, multiply: 2, divide: 3 } as const;

/** The exports of assembly/index.ts, where each is documented. Pointers and spans are in bytes. */
export interface Kernels {
  readonly memory: WebAssembly.Memory;
  narrowColumns(x: number, span: number, d: number, out: number): number;
  widenColumns(x: number, span: number, d: number, out: number): void;
  logColumn(x: number, span: number, out: number): void;
  combineColumns(operation: number, a: number, b: number, step: number, span: number, count: number, out: number): void;
  fillAbsent(column: number, span: number, present: number, value: number): void;

  logSumExp(joint: number, span: number, k: number, weights: number, sums: number, floor: number): void;
  scaleRows(joint: number, span: number, k: number, counts: number): void;
  argMax(joint: number, span: number, k: number): void;
  transposeOut(joint: number, rows: number, k: number, out: number): void;

  linearLogJoint(x: number, span: number, d: number, k: number, table: number, joint: number): void;
  weightedSums(x: number, span: number, d: number, k: number, r: number, sums: number): void;
  squareColumns(x: number, span: number, d: number, out: number, summed: boolean): void;
  centreColumns(x: number, span: number, d: number, centre: number, out: number): void;

  fullLogJoint(x: number, span: number, d: number, k: number, table: number, joint: number, scratch: number): void;
  prunedLogJoint(
    x: number,
    span: number,
    d: number,
    k: number,
    table: number,
    joint: number,
    scratch: number,
    cutoff: number,
  ): void;
  fullMoments: Moments;
  diagonalLogJoint(x: number, span: number, d: number, k: number, table: number, joint: number): void;
  diagonalMoments: Moments;
  addMoments(x: number, span: number, d: number, means: number, r: number, sums: number): void;
  gather(x: number, span: number, d: number, r: number, out: number): number;
  markGaps(x: number, span: number, d: number, out: number): void;
  centreObserved(x: number, span: number, d: number, centre: number, out: number): void;
  completeRows(
    x: number,
    rows: number,
    d: number,
    precision: number,
    z: number,
    apart: number,
    kept: number,
    last: number,
    vector: number,
  ): void;
  addGapCovariances(
    x: number,
    rows: number,
    d: number,
    precision: number,
    r: number,
    sums: number,
    kept: number,
    last: number,
    vector: number,
  ): void;

  combineRows(
    out: number,
    span: number,
    matrix: number,
    line: number,
    depth: number,
    coefficients: number,
    step: number,
    lower: number,
  ): void;
  choleskyFrom(
    packed: number,
    d: number,
    square: number,
    line: number,
    clear: number,
    suspect: number,
    b: number,
    root: number,
  ): number;
  invertLower(packed: number, d: number, square: number, line: number): void;
  lowerGram(packed: number, d: number, square: number, line: number): void;

  kMeans(
    tiles: number,
    length: number,
    d: number,
    k: number,
    trials: number,
    rounds: number,
    columns: number,
    uniforms: number,
    sums: number,
    lines: number,
    joint: number,
  ): number;
}

type Moments = (
  x: number,
  span: number,
  d: number,
  k: number,
  table: number,
  r: number,
  sums: number,
  scratch: number,
) => void;
