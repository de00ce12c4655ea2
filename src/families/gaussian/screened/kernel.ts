// The diagonal kernel for many components: a row skips those that provably cannot matter to it.

import type { Kernel } from "../../../contract/kernel";
import type { Components } from "../../../contract/model";
import { COLUMN, type Tile } from "../../../wasm/layout";
import { SCREENED_KERNELS } from "../../../wasm/side-modules";
import { coarseLength, coarseTable, rowLength } from "./coarse";
import { indexLength, neighbourIndex } from "./neighbours";

/** With fewer components, or fewer means in all, the screen costs more than it saves. */
const LEAST_COMPONENTS = 32;
const LEAST_MEANS = 256;

interface Screen {
  /** The diagonal kernel's table, from which the others were made. */
  readonly lines: Float64Array;
  readonly cutoff: number;
  readonly coarse: Float64Array;
  readonly index: Float64Array | undefined;
}

/** A pass encodes its model once for each block of rows, and a screen is dear to make. */
const screens = /* @__PURE__ */ new WeakMap<Components, Screen>();

function areEqual(a: Float64Array, b: Float64Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function screeningPays({ k, d }: Components): boolean {
  return k >= LEAST_COMPONENTS && d > 1 && k * d >= LEAST_MEANS;
}

function isScreened({ instance, cutoff }: Tile): boolean {
  return instance.precision === "f64" && cutoff > -Infinity;
}

/**
 * Screens the tiles for a kernel whose table begins with the diagonal kernel's, and whose statistics are the same.
 * Where that does not pay, a tile goes to `full`. With `directions`, rows are divided by the column that follows them.
 *
 * Table: that of `full`, the coarse one, 1 if there is an index of neighbours, and the index.
 */
export function screened(full: Kernel, round: boolean, directions = false): Kernel {
  /** `joint` is where the log-densities go, or 0 for a whole pass. `statistics` is 0 for the entropy. */
  const screen = (tile: Tile, joint: number, statistics = 0): boolean => {
    if (!isScreened(tile)) return false;
    const { instance, x, span, d, k, table, cutoff, scratch, weights, summary } = tile;
    const coarse = table + 8 * full.tableLength(k, tile);
    const flag = coarse + 8 * coarseLength(k, d);
    const [lengths, index] = [directions ? x + d * COLUMN : 0, instance.f64[flag / 8] && flag + 8];
    const { screenTile } = instance.side(SCREENED_KERNELS);
    return Boolean(
      screenTile(
        x,
        lengths,
        span,
        d,
        k,
        table,
        coarse,
        index,
        round,
        cutoff,
        scratch,
        joint,
        weights,
        summary,
        statistics,
      ),
    );
  };
  return {
    ...full,
    forLabels: full,
    tableLength: (k, tile) => full.tableLength(k, tile) + coarseLength(k, tile.d) + 1 + indexLength(k, tile.d),
    scratchColumns: (k, tile) =>
      Math.max(full.scratchColumns(k, tile), Math.ceil((104 * k + 160 * rowLength(tile.d) + 64) / COLUMN)),
    encode(model, offsets, table, at, tile) {
      full.encode(model, offsets, table, at, tile);
      if (!isScreened(tile)) return;
      const { k, d } = model;
      const lines = (table as Float64Array).subarray(at, at + k * (1 + 2 * d));
      const out = (table as Float64Array).subarray(at + full.tableLength(k, tile));
      let made = screens.get(model);
      if (made?.cutoff !== tile.cutoff || !areEqual(made.lines, lines)) {
        made = {
          lines: lines.slice(),
          cutoff: tile.cutoff,
          coarse: coarseTable(tile, lines, round),
          index: neighbourIndex(tile, lines, out),
        };
        screens.set(model, made);
      }
      const { coarse, index } = made;
      out.set(coarse);
      out[coarse.length] = Number(index !== undefined);
      if (index) out.set(index, coarse.length + 1);
    },
    logDensities(tile) {
      if (!screen(tile, tile.joint)) full.logDensities(tile);
    },
    summarize: (tile, entropy) => screen(tile, 0, entropy ? 0 : tile.statistics),
  };
}
