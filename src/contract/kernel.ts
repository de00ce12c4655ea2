import type { RealArray } from "../wasm/instance";
import type { Footprint, Tile } from "../wasm/layout";
import type { Components } from "./model";

/** How an emission's log-densities and statistics are computed on a tile of rows. Lengths count numbers, not bytes. */
export interface Kernel extends Footprint {
  /**
   * Writes the numbers that the two methods below read, from `table[at]`. `offsets` has a constant for each component,
   * to be added to its log-densities. Folded into the table, it costs nothing per row.
   */
  encode(components: Components, offsets: Float64Array, table: RealArray, at: number, tile: Tile): void;
  /** Fills column j of `tile.joint` with offset_j + ln f_j(x), from `tile.table`. */
  logDensities(tile: Tile): void;
  /** Adds to `tile.statistics`, from the weighted responsibilities in `tile.joint` and from `tile.anchorTable`. */
  accumulate(tile: Tile): void;
  /** Set where `accumulate` needs nothing that `logDensities` leaves in the scratch columns. */
  readonly standalone?: boolean;
  /**
   * Adds the tile's whole pass to `tile.summary`, with statistics about the model itself, or declines by returning false.
   * With `entropy`, that takes the place of the ambiguity, and no statistics are needed.
   */
  summarize?(tile: Tile, entropy?: boolean): boolean;
  /** Another kernel with the same statistics, which is quicker where each row has one label. */
  readonly forLabels?: Kernel;
  /** Puts a block's statistics in their final form, after its last tile. */
  finish?(tile: Tile): void;
}
