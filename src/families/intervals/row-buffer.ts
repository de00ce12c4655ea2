import type { DerivedColumns } from "../../contract/emission";
import type { Kernel } from "../../contract/kernel";
import type { Components } from "../../contract/model";
import { COLUMN, COUNTS, type Tile } from "../../wasm/layout";

/** Weighted rows of one variable, gathered in scratch columns to make a tile of their own for a kernel. */
export class RowBuffer {
  readonly kernel: Kernel;
  readonly view: Tile;
  /** The rows before this one came with their derived columns. */
  complete = 0;
  private readonly derived: DerivedColumns | undefined;

  /** `view` has the columns that the kernel is to see. `derived` fills them, if it reads them. */
  constructor(kernel: Kernel, view: Tile, derived?: DerivedColumns) {
    this.kernel = kernel;
    this.view = view;
    this.derived = derived;
  }

  /** Writes the kernel's table from `table[at]`. `places` says where the view's other regions lie. */
  encode(
    components: Components,
    offsets: Float64Array,
    at: number,
    places: Pick<Tile, "x" | "weights" | "joint" | "scratch">,
  ): void {
    const { view } = this;
    Object.assign(view, places, { table: 8 * at, anchorTable: 8 * at });
    this.kernel.encode(components, offsets, view.instance.f64, at, view);
  }

  /** Returns whether the buffer is then full. */
  add(value: number, weight: number): boolean {
    const { view } = this;
    const { f64 } = view.instance;
    f64[view.x / 8 + view.rows] = value;
    f64[view.weights / 8 + view.rows] = weight;
    return ++view.rows === view.stride;
  }

  addInterval(lower: number, upper: number, weight: number): boolean {
    const { view } = this;
    const at = view.sideColumn("lower") / 8 + view.rows;
    view.instance.f64[at] = lower;
    view.instance.f64[at + view.stride] = upper;
    return this.add(0, weight);
  }

  /** Makes the rows a whole tile: derives their columns, and pads them with copies of no weight. */
  seal(): void {
    const { view, complete } = this;
    const { instance, x, rows, stride, columns, weights } = view;
    const { f64 } = instance;
    if (rows > complete) this.derived?.fill(f64, x / 8 + complete, stride, rows - complete, 1, instance.kernels);
    view.span = view.spanOf(rows);
    const padded = view.span / 8;
    if (padded === rows) return;
    for (let at = x / 8; at < (x + columns * COLUMN) / 8; at += stride) f64.fill(f64[at], at + rows, at + padded);
    f64.fill(0, weights / 8 + rows, weights / 8 + padded);
  }

  clear(): void {
    this.view.rows = this.complete = 0;
  }

  /**
   * Adds the rows' counts and statistics to the summary, and their log-likelihood to the two numbers at `sums`.
   * `plain` says that the buffer is full and every weight is 1.
   */
  flush(sums: number, cutoff: number, plain = false): void {
    const { view } = this;
    if (view.rows === 0) return;
    this.seal();
    this.kernel.logDensities(view);
    view.instance.kernels.logSumExp(view.joint, view.span, view.k, plain ? 0 : view.weights, sums, cutoff);
    view.instance.kernels.scaleRows(view.joint, view.span, view.k, view.summary + COUNTS * 8);
    this.kernel.accumulate(view);
    this.clear();
  }

  /** The mixture's density at each of `count` rows, which `add` supplies. */
  measure(count: number, add: (row: number) => boolean): Float64Array {
    const { view } = this;
    const out = new Float64Array(count);
    for (let row = 0; row < count; row++) {
      if (!add(row) && row + 1 < count) continue;
      this.seal();
      this.kernel.logDensities(view);
      const { f64 } = view.instance;
      for (let j = 0; j < view.k; j++) {
        for (let i = row + 1 - view.rows, at = view.jointIndex(j); i <= row; i++, at++) out[i] += Math.exp(f64[at]);
      }
      this.clear();
    }
    return out;
  }
}
