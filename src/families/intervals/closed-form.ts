// The kernel for intervals, for a family whose statistics have means within an interval that wasm can take.
//
// EM treats the exact values as missing. The statistics are those that the values are expected to have, given their
// intervals, in the layout of the family's ordinary kernel. So its M-step, prior and bounds serve unchanged.

import { toArray } from "../../base/math/vector";
import type { Kernel } from "../../contract/kernel";
import { type Components, offsetOf } from "../../contract/model";
import type { Instance } from "../../wasm/instance";
import { COLUMN, type Tile } from "../../wasm/layout";
import { INTERVAL_KERNELS, type IntervalKernel } from "../../wasm/side-modules";

export interface ClosedForm {
  /** Takes the prepared ends to the scale that the wasm kernel works on, if that is not x itself. */
  rescale?(instance: Instance, ends: number, span: number): void;
  /** The length of one component's statistics. */
  readonly statistics: number;
  /** How many means the wasm kernel writes for each row. Default: 2. */
  readonly means?: number;
  entry(instance: Instance): IntervalKernel;
  /** Up to nine numbers for the wasm kernel, from the component at `values[at]`. */
  parameters(values: Float64Array, at: number): number[];
  /** The family's statistics per row, from those numbers and the rows' means of the kernel's. Zeros at the end may be left out. */
  expected(parameters: number[], means: number[]): number[];
  /** Where statistic s of component j goes, if each component's are not together. */
  place?(j: number, s: number, k: number): number;
}

/** Per component in the table: the offset, the parameters, and up to six sums over the rows so far. */
const LINE = 16;
const SUMS = 10;
/** Scratch: the eight columns of assembly/intervals/ends.ts, one for log-densities that are not wanted, and each component's results. */
const WORK = 4;
const SPARE = 8;
const OUT = 9;

export function closedFormKernel(form: ClosedForm): Kernel {
  const { means = 2, statistics: length, place = (j, s) => length * j + s } = form;
  const width = 1 + means;
  const run = ({ instance, span, k, scratch }: Tile, table: number, joint: number, step: number): void => {
    const entry = form.entry(instance);
    const { addLogs } = instance.side(INTERVAL_KERNELS);
    for (let j = 0, out = scratch + OUT * COLUMN; j < k; j++, table += 8 * LINE, joint += step, out += width * COLUMN) {
      entry(scratch, span, table + 8, joint, out);
      instance.kernels.logColumn(out, span, scratch + WORK * COLUMN);
      addLogs(joint, span, instance.f64[table / 8], out, scratch + WORK * COLUMN);
    }
  };
  return {
    tableLength: (k) => LINE * k,
    statisticsLength: (k) => length * k,
    scratchColumns: (k) => OUT + width * k,
    encode(components: Components, offsets, table, at) {
      for (let j = 0; j < components.k; j++, at += LINE) {
        const own = form.parameters(components.values, offsetOf(components, j));
        table[at] = offsets[j];
        for (let i = 1; i < LINE; i++) table[at + i] = i > own.length ? 0 : own[i - 1];
      }
    },
    logDensities(tile) {
      const { instance, x, span, scratch } = tile;
      instance.side(INTERVAL_KERNELS).prepareEnds(x, tile.sideColumn("lower"), span, scratch);
      form.rescale?.(instance, scratch, span);
      run(tile, tile.table, tile.joint, COLUMN);
    },
    accumulate(tile) {
      const { instance, span, k, joint, scratch, anchorTable } = tile;
      if (anchorTable !== tile.table) run(tile, anchorTable, scratch + SPARE * COLUMN, 0);
      for (let j = 0; j < k; j++) {
        const sums = anchorTable + 8 * (LINE * j + SUMS);
        instance.kernels.weightedSums(scratch + (OUT + width * j) * COLUMN, span, width, 1, joint + j * COLUMN, sums);
      }
    },
    finish({ instance: { f64 }, k, anchorTable, statistics }) {
      for (let j = 0, at = anchorTable / 8; j < k; j++, at += LINE) {
        const count = f64[at + SUMS];
        if (count === 0) continue;
        const found = toArray(f64, at + SUMS + 1, means).map((total) => total / count);
        const own = form.expected(toArray(f64, at + 1, SUMS - 1), found);
        for (let s = 0; s < own.length; s++) f64[statistics / 8 + place(j, s, k)] += count * own[s];
      }
    },
  };
}

/** For a Gaussian of one variable, whose statistics are x − μ and its square. */
export const NORMAL_FORM: ClosedForm = {
  statistics: 2,
  entry: (instance) => instance.side(INTERVAL_KERNELS).normalIntervals,
  parameters: (values, at) => [values[at], 1 / Math.sqrt(values[at + 1])],
  expected: (parameters, [z, square]) => [z / parameters[1], square / parameters[1] ** 2],
};
