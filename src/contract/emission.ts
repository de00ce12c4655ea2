// A mixture is a latent part, which says how likely each component is, and an emission, which says how likely a row is
// under each component. An emission covers all k components at once, so that they can share parameters and registers.

import type { Warning } from "../base/errors";
import type { Random } from "../base/math/random";
import type { Level, Levels } from "../data/levels";
import type { Profile } from "../data/profile";
import type { Batch } from "../data/rows";
import type { Kernels } from "../wasm/kernels";
import type { Tile } from "../wasm/layout";
import type { Distribution } from "./distribution";
import type { Extras } from "./extras";
import type { Kernel } from "./kernel";
import type { Constraints, MStepOutcome, SampleSize, Totals } from "./m-step";
import type { Components, Model } from "./model";
import type { Schema } from "./schema";
import type { Spread } from "./spread";
import type { Support } from "./support";

/** A kind of component, as `gaussian()` or `exponential()` returns it. Its own fields are its JSON. */
export interface Family<Component = unknown> {
  readonly name: string;
  /** Never set: it carries the components' type. */
  readonly componentType?: Component;
}

export interface Emission<Component = unknown> {
  readonly family: Family<Component>;
  readonly schema: Schema<Component>;
  readonly columns: Columns;
  readonly starts: Starts;
  /** The E-step's half: log-densities and statistics. It may depend on the components, to keep its digits. */
  kernel(components: Components): Kernel;
  /** The M-step. `next` arrives with its new shares and a copy of the anchor's values. */
  maximize(next: Components, anchor: Components, totals: Totals, constraints: Constraints): MStepOutcome;
  /** Component j's mean in column a, or another measure of its place if it has no mean. */
  location(components: Components, j: number, a: number): number;
  sampler(components: Components, j: number, random: Random): Sampler;

  // Capabilities. A feature that needs one refuses a family without it.

  readonly geometry: Geometry;
  /** Component j of a model of one variable, for `cdf` and its kin. */
  distribution?(components: Components, j: number): Distribution;
  /**
   * The kernel for rows of one variable with the side columns `lower` and `upper`. Its statistics are those that
   * `kernel` is expected to take from the exact values. `emission` is this one. `summedRows` is the number of rows in the
   * block, if only their summary about these components is wanted.
   */
  intervals?(emission: Emission, components: Components, summedRows?: number): Kernel;
  /** Set where the rows were seen only within a range. A fit's weights are then shares of those rows: `seen` gives them. */
  readonly truncation?: { readonly range: readonly [number, number]; seen(population: Model): Model };
  /** Set where the components are of several families. */
  readonly extras?: Extras<Emission>;
  /** Set for a point mass: its value. */
  readonly atom?: number;
  /** A fit's model as users are to see it, where its weights or its order differ. */
  published?(model: Model): Model;
  readonly spread?: Spread;
  readonly shrinkage?: Shrinkage;
  readonly rounding?: Rounding;
  readonly conditioning?: Conditioning;
  /** What changes in the emission so that it integrates out the values that are NaN. `conditioning` includes it. */
  marginalizing?(emission: Emission): Pick<Emission, "kernel" | "columns"> & Partial<Emission>;
  /** Set where the family names its columns or learns their levels. It must be bound to the data's before it is used. */
  readonly binding?: Binding;
  /** Set where the log-density is a sum over blocks of columns. Each component's numbers are theirs, in order. */
  readonly blocks?: readonly Block[];
  /** The covariates of the mixing weights, where the first block is their logit. */
  readonly weightsFrom?: readonly string[];
  /** For a regression: component j's mean of the last column, given the others. */
  meanResponse?(components: Components, j: number, predictor: (a: number) => number): number;
  /** What a user should know about fitted components, beyond their bounds. `name` gives a column as messages do. */
  warnings?(components: Components, profile: Profile, name: (a: number) => string): Warning[];
  /** The most parameters of a k-component mixture, weights included, that rows like these could ever determine. */
  identifiable?(k: number, profile: Profile): number;
  /** The options on variances that the M-step applies. The others are refused. */
  readonly varianceOptions?: readonly ("regularization" | "minVariance")[];
  /** Set where the family is the user's own code, which cannot be sent to a worker. */
  readonly local?: boolean;
  /** Another emission for the search and its final run to use on the rows seen, if one suits them better. */
  adapt?(seen: Seen): Emission | undefined;
  /** For a family that leaves a size open: the one whose sizes are those of a user's component, which is yet to be checked. */
  familyFor?(component: object): Family;
  /** Set on an adapted emission if it keeps the family's components in a form of its own, which holds only for those rows. */
  readonly standIn?: StandIn;
}

/** What is known of the data before the search begins. The `SampleSize` is that of the sample. */
export interface Seen extends SampleSize {
  readonly sample: Batch;
  /** True if the sample is all the rows. */
  readonly complete: boolean;
  readonly profile: Profile;
  /** True if the data is to choose the shrinkage, no value is missing, and no option bounds the variances. */
  readonly isDefault: boolean;
  /** The most components that will be searched for. */
  readonly k: number;
  /** A shrunk fit to some of the sample's rows, each labelled with one of these many groups. */
  fitLabelled(emission: Emission, rows: Batch, labels: Float64Array, groups: number): Components | undefined;
}

export interface StandIn {
  /** The only rows that it can take statistics of. It scores any. */
  readonly sample: Batch;
  /** The components as the family has them. They may be far larger, so they are made only when a user asks. */
  components(components: Components): unknown[];
}

/** A column, by its field's name or its index. */
export type Variable = string | number;

/** What is known of the data's columns before a fit reads them. */
export interface Heading {
  readonly fields: readonly string[] | undefined;
  readonly d: number | undefined;
  /** Throws where there is no data to find them in. */
  levelsOf(a: number): readonly Level[];
}

export interface Binding {
  /** The columns that the family picks for itself. Default: it takes all that it is given. */
  readonly variables?: readonly Variable[];
  /** The emission for these columns. Its family holds the levels that were found. */
  bind(heading: Heading): Emission;
}

/** An emission that sees only some of a row's columns, in this order. */
export interface Block {
  readonly emission: Emission;
  readonly columns: readonly number[];
}

/** Writes one draw to `out[at]` onward. */
export type Sampler = (out: Float64Array, at: number) => void;

/** The columns that an emission reads. */
export interface Columns {
  /** Set where it takes one variable only. */
  readonly univariate?: boolean;
  /** Throws if it cannot take d variables. */
  check?(d: number): void;
  /** The values allowed, if not every finite number. */
  readonly support?: Support;
  /** In its place, where the columns differ: each column's rules, and the name of the family that sets them. */
  readonly supports?: readonly (readonly [column: number, support: Support, family: string])[];
  /** The levels of its categorical columns, which it sees as indices. */
  readonly levels?: Levels;
  /** How many of the leading columns are predictors: it conditions on them, and gives them no density. */
  readonly predictors?: number;
  readonly derived?: DerivedColumns;
  /** The names of the side columns that it takes, such as `"censored"`. Rows with any other are refused. */
  readonly side?: readonly string[];
  /** Under truncation, the interval to which the rows' own are cut. */
  readonly visible?: readonly [number, number];
  /** Set where the kernel subtracts `tile.origin` from its locations. */
  readonly shiftable?: boolean;
  /** A kernel with the same statistics, for a few long rows whose columns lie only `tile.pitch` apart. */
  readonly packed?: Kernel;
  /** Set where the kernel integrates out the values that are NaN. */
  readonly marginalizes?: boolean;
}

/** Columns computed once from the variables, such as ln x. */
export interface DerivedColumns {
  count(d: number): number;
  /**
   * Writes them after the d variables, which lie `stride` apart from `tile[at]`. `kernels` is given if that is wasm memory,
   * and `rowNumber` if the rows have numbers to be refused by.
   */
  fill(
    tile: Float64Array,
    at: number,
    stride: number,
    rows: number,
    d: number,
    kernels?: Kernels,
    rowNumber?: (i: number) => number,
  ): void;
}

/** What the search needs to make starts. */
export interface Starts {
  /** Writes, from `values[at]`, a rough component that covers all the data. */
  cover(profile: Profile, values: Float64Array, at: number): void;
  /** Maps a value to the scale on which clusters have similar widths, for k-means. Default: unchanged. */
  scale?(value: number, rowSum?: number): number;
  /** In place of `scale`: any number of columns for k-means, made from a sample's complete, row-major rows. */
  features?(rows: Float64Array, d: number): Float64Array[];
  /** Random labels for the same rows, where groups are not the blobs that k-means finds. Some may go unused. */
  partition?(rows: Float64Array, d: number, k: number, random: Random): Float64Array;
  /** For an extra of `combine` that knows its own rows: those of a sample that it takes in start number `index`. */
  claim?(sample: Batch, index: number): number[];
  /** Set where rescaling one column changes the fit, so that starts in the user's own units are worth trying. */
  readonly unitDependent?: boolean;
  /** Set where far-out rows are ordinary, so that they must not attract starts. */
  readonly heavyTailed?: boolean;
  /** Set where k-means is a poor guide to the components, so that splits and merges are worth trying whatever they cost. */
  readonly needsMoves?: boolean;
  /** Set where there are many optima that no single move leads between, so that the search should be deep. */
  readonly manyOptima?: boolean;
  /** Multiply-adds per row and component in one pass, roughly. The search budgets with it. */
  cost(d: number): number;
}

/** How acceleration moves among the parameters. The default follows the schema's domains. */
export interface Geometry {
  /** Makes extrapolated values valid in place, or returns false. `near` is the plain EM update. */
  restore(components: Components, near: Components, constraints: Constraints): boolean;
  /** Writes, from `out[at]`, about the square root of one row's Fisher information for each of component j's numbers. */
  sensitivity(components: Components, j: number, out: Float64Array, at: number): void;
}

/**
 * A prior on the components. Under `constraints.shrinking`, the M-step sets `next.prior` if there is none or it is to
 * be chosen anew, and maximises the likelihood less `penalty`. Each function here takes components that have a prior.
 */
export interface Shrinkage {
  /** The logarithm of the prior's density at its peak, less that at these components. */
  penalty(components: Components): number;
  /** k: what to add to each component's log-densities in a pass. */
  offsets?(components: Components): Float64Array;
  /** The logarithm of the Occam factor: what to add to the penalised log-likelihood to integrate the components out. */
  logOccam(components: Components, profile: Profile, scored: ScoredRows): number;
}

/** The rows that components are scored on. */
export interface ScoredRows {
  /** The number of independent rows. */
  readonly rows: number;
  /** Their one-component fit. */
  whole(): Components;
}

/** Where a family needs more digits than usual. */
export interface Rounding {
  /** Whether f32 has the digits for these components. Default: yes, if the data's range suits f32. */
  suitsFloat32?(components: Components, profile: Profile): boolean;
  /** How far rounding can move one row's log-density, under components on which a bound acts. */
  boundNoise?(components: Components): number;
}

/** Inference about some variables from the others. */
export interface Conditioning {
  /** What changes in the emission so that it integrates out the values that are NaN. */
  marginalizing(emission: Emission): Pick<Emission, "kernel" | "columns" | "starts">;
  /** Component j's mean of the missing value in column a of row i, after that emission's `logDensities` on the tile. */
  expectedValue(components: Components, kernel: Kernel, tile: Tile, j: number, i: number, a: number): number;
  /** The components over the columns `kept`, given that the columns `known` have their values in `row`. */
  restrict(
    components: Components,
    kept: readonly number[],
    known: readonly number[],
    row: Float64Array,
  ): { readonly emission: Emission; readonly values: Float64Array };
}
