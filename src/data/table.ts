// Every form of data that users pass, behind one reader that checks each value as it copies it.

import { refuse } from "../base/check";
import { counted, describe, isList, isRecord, MixtureError } from "../base/errors";
import { limits } from "../base/limits";
import { type ArrowTable, type ArrowVector, arrowColumns, fromArrow, isArrowTable } from "./arrow";
import type { Histogram, Intervals } from "./intervals";
import { asLevel, isLevel, type Level, type Levels, levelsAsNumbers } from "./levels";

/** `values.length / dimensions` rows, flat and row-major. */
export interface Matrix<Values extends ArrayLike<number> = Float64Array> {
  readonly values: Values;
  readonly dimensions: number;
}

/** `null` and NaN are refused, unless `missing` is `"marginalize"`. */
export type Numbers = ArrayLike<number | null> | BigInt64Array | BigUint64Array;

/** Strings and booleans are for the columns of `categorical()`. */
type Values = Numbers | readonly (Level | null)[];

/** Values of one variable, rows, a flat matrix, columns, records (with the option `fields`), intervals, or Arrow's forms. */
export type Data =
  | Values
  | readonly Values[]
  | { readonly values: Values; readonly dimensions: number; readonly stride?: number }
  | { readonly columns: readonly (Values | ArrowVector)[] }
  | Histogram
  | Intervals
  | ArrowTable
  | ArrowVector
  | readonly object[];

export interface Table {
  readonly rows: number;
  readonly dimensions: number;
  /** Copies `count` rows from row `first`: column a goes to `out[at + a·stride]` onward. */
  read(first: number, count: number, out: Float64Array, at: number, stride: number): void;
}

/** A table of the user's own values. */
export interface GivenTable extends Table {
  /** Reads column a a value at a time, with no check of the value. */
  cells(a: number): (row: number) => unknown;
  /** Set for a flat typed array, which cannot hold the text of a level. */
  readonly numeric?: boolean;
}

export interface TableOptions {
  readonly fields?: readonly string[];
  /** The model's d, where there is a model. */
  readonly dimensions?: number;
  /** Reads NaN and `null` as NaN. */
  readonly allowMissing?: boolean;
  /** The categorical columns' levels, which are read as their indices. */
  readonly levels?: Levels;
  /** A row of weight 0 is absent, so it may hold a level that is not among them. */
  readonly sampleWeights?: ArrayLike<number>;
  /** The number that messages give the first row, where the data is one chunk of many. Default: 0. */
  readonly firstRow?: number;
}

type List = ArrayLike<unknown>;
type TypedList = List & { subarray(start: number, end: number): ArrayLike<number> };

function invalid(message: string): MixtureError {
  return new MixtureError("invalid-data", message);
}

export function describeCell(row: number, column: number, fields?: readonly string[]): string {
  return `Row ${row}, column ${fields ? JSON.stringify(fields[column]) : column}`;
}

/** The rare path, for anything but a finite number: returns what stands for it, or throws. */
function exceptional(value: unknown, list: unknown, row: number, column: number, options: TableOptions): number {
  const missing = value === null || Number.isNaN(value);
  if (missing && options.allowMissing) return Number.NaN;
  const wide = typeof value === "bigint" && ArrayBuffer.isView(list);
  if (wide && BigInt(Number(value)) === value) return Number(value);
  let remedy = "Convert it to a number, or leave the row out.";
  if (wide) remedy = "It has more digits than a double holds: subtract an offset, or round it with Number().";
  else if (typeof value === "string" && value.trim() !== "" && Number.isFinite(Number(value)))
    remedy = "If it names a category, use categorical(). If it is a quantity, convert it with Number().";
  else if (typeof value === "string" || typeof value === "boolean")
    remedy =
      "For categories use categorical(), beside other columns with independent(). As a predictor, code it as 0 and 1.";
  else if (missing) remedy = 'Leave the row out, or use missing: "marginalize".';
  else if (typeof value === "number") remedy = "Leave the row out.";
  else if (value === undefined && options.fields) remedy = "Check the names in fields, or leave the row out.";
  if (options.allowMissing && !wide) remedy += " Write null or NaN for a value that is missing.";
  const cell = describeCell(row + (options.firstRow ?? 0), column, options.fields);
  throw invalid(`${cell} holds ${describe(value)}, where a finite number is needed. ${remedy}`);
}

let staging: Float64Array | undefined;
const STAGING_LENGTH = 4096;

/** Copies row-major rows to columns, four rows at a time. Returns true if their sum shows that all are finite. */
function transpose(
  values: Float64Array,
  from: number,
  rows: number,
  width: number,
  out: Float64Array,
  at: number,
  stride: number,
): boolean {
  let total = 0;
  let i = 0;
  for (; i + 4 <= rows; i += 4, from += 3 * width) {
    for (let end = from + width, to = at + i; from < end; from++, to += stride) {
      const w = values[from];
      const x = values[from + width];
      const y = values[from + 2 * width];
      const z = values[from + 3 * width];
      out[to] = w;
      out[to + 1] = x;
      out[to + 2] = y;
      out[to + 3] = z;
      total += w + x + (y + z);
    }
  }
  for (; i < rows; i++) {
    for (let end = from + width, to = at + i; from < end; from++, to += stride) {
      out[to] = values[from];
      total += values[from];
    }
  }
  return Number.isFinite(total);
}

/** Reads `width` interleaved columns from one list, whose rows start `step` apart; they are the table's columns from `column` on. */
function readList(
  list: List,
  width: number,
  column: number,
  options: TableOptions,
  first: number,
  count: number,
  out: Float64Array,
  at: number,
  stride: number,
  step = width,
): void {
  if (
    Array.isArray(list) ||
    typeof list[0] === "bigint" ||
    count * width < 32 ||
    width > STAGING_LENGTH ||
    step > width
  ) {
    for (let i = 0, from = first * step; i < count; i++, from += step - width) {
      for (let a = 0, to = at + i; a < width; a++, to += stride) {
        const value = list[from++];
        out[to] =
          typeof value === "number" && value - value === 0
            ? value
            : exceptional(value, list, first + i, column + a, options);
      }
    }
    return;
  }
  // Other typed arrays pass through a Float64Array, so that the loop stays fast however many kinds a program uses.
  const batch = Math.floor(STAGING_LENGTH / width);
  for (let done = 0; done < count; done += batch) {
    const rows = Math.min(batch, count - done);
    const row = first + done;
    let from = row * width;
    let doubles = list as Float64Array;
    if (!(list instanceof Float64Array)) {
      doubles = staging ??= new Float64Array(STAGING_LENGTH);
      doubles.set((list as TypedList).subarray(from, from + rows * width));
      from = 0;
    }
    if (transpose(doubles, from, rows, width, out, at + done, stride)) continue;
    for (let i = 0; i < rows * width; i++) {
      if (!Number.isFinite(doubles[from + i]))
        exceptional(doubles[from + i], list, row + Math.floor(i / width), column + (i % width), options);
    }
  }
}

export function flatTable(values: List, dimensions: number, options: TableOptions = {}, step = dimensions): GivenTable {
  return {
    rows: Math.ceil(values.length / step),
    dimensions,
    read: (first, count, out, at, stride) =>
      readList(values, dimensions, 0, options, first, count, out, at, stride, step),
    cells: (a) => (row) => values[row * step + a],
  };
}

function matrixTable(
  { values, dimensions, stride = dimensions }: Record<string, unknown>,
  options: TableOptions,
): GivenTable {
  if (!isList(values)) refuse("The data's values", "an array or typed array", values, "invalid-data");
  if (!Number.isInteger(dimensions) || (dimensions as number) < 1) {
    refuse("The data's dimensions", "a whole number of at least 1", dimensions, "invalid-data");
  }
  if (!Number.isInteger(stride) || (stride as number) < (dimensions as number))
    refuse("The data's stride", `a whole number of at least ${dimensions}, its dimensions`, stride, "invalid-data");
  // The last row need not be followed by its padding.
  const rest = values.length % (stride as number);
  if (rest !== 0 && rest < (dimensions as number)) {
    throw invalid(
      `The data's ${counted(values.length, "value")} do not make whole rows of ${stride}. Check ${stride === dimensions ? "dimensions" : "stride"}.`,
    );
  }
  return { ...flatTable(values, dimensions as number, options, stride as number), numeric: !Array.isArray(values) };
}

function columnTable(given: unknown, options: TableOptions): GivenTable {
  if (!Array.isArray(given) || given.length === 0) {
    refuse("The data's columns", "a non-empty array of arrays", given, "invalid-data");
  }
  const columns = Array.from(given, fromArrow) as List[];
  for (const [a, column] of columns.entries()) {
    if (!isList(column)) refuse(`Column ${a}`, "an array or typed array", column, "invalid-data");
    if (column.length !== columns[0].length) {
      throw invalid(
        `Column ${a} has ${counted(column.length, "value")} and column 0 has ${columns[0].length}. Give each column one value per row.`,
      );
    }
  }
  return {
    rows: columns[0].length,
    dimensions: columns.length,
    read(first, count, out, at, stride) {
      for (let a = 0; a < columns.length; a++)
        readList(columns[a], 1, a, options, first, count, out, at + a * stride, stride);
    },
    cells: (a) => (row) => columns[a][row],
  };
}

/** The common case, two columns at a time since a short inner loop is slow. Returns false at anything unusual. */
function copyFiniteRows(
  rows: List,
  d: number,
  first: number,
  count: number,
  out: Float64Array,
  at: number,
  stride: number,
): boolean {
  for (let a = 0; a < d; a += 2) {
    const b = Math.min(a + 1, d - 1);
    const left = at + a * stride;
    const right = at + b * stride;
    let probe = 0;
    for (let i = 0; i < count; i++) {
      const row = rows[first + i];
      if (!isList(row) || row.length !== d) return false;
      const x = row[a];
      const y = row[b];
      if (typeof x !== "number" || typeof y !== "number") return false;
      probe += x - x + (y - y);
      out[left + i] = x;
      out[right + i] = y;
    }
    if (probe !== 0) return false;
  }
  return true;
}

/** Wider rows are read faster one by one. */
const MOST_PAIRED_COLUMNS = 8;

function rowTable(rows: List, dimensions: number, options: TableOptions): GivenTable {
  const { firstRow = 0 } = options;
  if (dimensions === 0) throw invalid(`Row ${firstRow} is empty. Leave empty rows out.`);
  const paired = dimensions <= MOST_PAIRED_COLUMNS && !options.allowMissing;
  const rowAt = (i: number): List => {
    const row = rows[i];
    if (isList(row) && row.length === dimensions) return row;
    throw invalid(
      isList(row)
        ? `Row ${firstRow + i} has ${counted(row.length, "value")} and row ${firstRow} has ${dimensions}, so column ${Math.min(row.length, dimensions)} ` +
            `is ${row.length < dimensions ? "missing" : "extra"}. Give every row the same length, or leave this one out.`
        : `Row ${firstRow + i} is ${describe(row)}, where an array of ${dimensions} numbers is needed. Leave it out.`,
    );
  };
  return {
    rows: rows.length,
    dimensions,
    cells: (a) => (row) => rowAt(row)[a],
    read(first, count, out, at, stride) {
      if (paired && copyFiniteRows(rows, dimensions, first, count, out, at, stride)) return;
      for (let i = 0; i < count; i++) {
        const row = rowAt(first + i);
        for (let a = 0, to = at + i; a < dimensions; a++, to += stride) {
          const value = row[a];
          out[to] =
            typeof value === "number" && value - value === 0 ? value : exceptional(value, row, first + i, a, options);
        }
      }
    },
  };
}

function recordTable(records: List, options: TableOptions): GivenTable {
  const { fields, firstRow = 0 } = options;
  if (fields === undefined) {
    if ("lower" in (records[0] as object))
      throw invalid("The rows are records. Pass intervals as { lower, upper }, with an array of each, or give fields.");
    const entries = Object.entries(records[0] as object);
    const example = JSON.stringify(
      entries.flatMap(([key, value]) => (typeof value === "number" ? [key] : [])).slice(0, 3),
    );
    const vector = entries.find(([, value]) => isList(value) && typeof value[0] === "number");
    throw invalid(
      `The rows are records, so fit needs to be told which fields to use, such as fields: ${example}.` +
        (vector ? ` To fit the vectors, pass rows.map((row) => row.${vector[0]}).` : ""),
    );
  }
  const recordAt = (i: number): Record<string, unknown> => {
    const record = records[i];
    if (typeof record === "object" && record !== null) return record as Record<string, unknown>;
    throw invalid(`Row ${firstRow + i} is ${describe(record)}, where a record is needed. Leave it out.`);
  };
  return {
    rows: records.length,
    dimensions: fields.length,
    cells: (a) => (row) => recordAt(row)[fields[a]],
    read(first, count, out, at, stride) {
      for (let i = 0; i < count; i++) {
        const record = recordAt(first + i);
        for (let a = 0, to = at + i; a < fields.length; a++, to += stride) {
          const value = record[fields[a]];
          out[to] =
            typeof value === "number" && value - value === 0
              ? value
              : exceptional(value, record, first + i, a, options);
        }
      }
    },
  };
}

/** The same table, with each level read as its index. */
function codedTable(table: GivenTable, levels: Levels, options: TableOptions): GivenTable {
  const { fields, firstRow = 0, allowMissing, sampleWeights } = options;
  const codes = levels.map(
    (own) =>
      own && new Map<unknown, number>((table.numeric ? levelsAsNumbers(own) : own).map((level, i) => [level, i])),
  );
  const cells = levels.map((_, a) => table.cells(a));
  const unlisted = (value: unknown, row: number, a: number): number => {
    if (value === null || value === undefined || Number.isNaN(value)) return exceptional(value, [], row, a, options);
    if (isLevel(value) && sampleWeights?.[row] === 0) return 0;
    if (isLevel(value) && allowMissing) return Number.NaN;
    throw invalid(
      `${describeCell(row + firstRow, a, fields)} holds ${describe(value)}, ` +
        (isLevel(value)
          ? `which is not among its levels, ${JSON.stringify(levels[a]?.slice(0, 8))}. With missing: "marginalize", a new level counts as unobserved.`
          : "where a string, a boolean or a whole number is needed. Give a measurement a family of its own with independent()."),
    );
  };
  return {
    ...table,
    read(first, count, out, at, stride) {
      for (let a = 0; a < cells.length; a++, at += stride) {
        const [cell, code] = [cells[a], codes[a]];
        for (let i = 0; i < count; i++) {
          const value = asLevel(cell(first + i));
          if (code !== undefined) out[at + i] = code.get(value) ?? unlisted(value, first + i, a);
          else out[at + i] = Number.isFinite(value) ? (value as number) : exceptional(value, [], first + i, a, options);
        }
      }
    },
  };
}

/** The data as it is, whatever its number of columns. */
export function tableOfAnyWidth(given: unknown, options: TableOptions): GivenTable {
  if (isArrowTable(given)) return columnTable(arrowColumns(given, options.fields), options);
  const data = fromArrow(given);
  if (isList(data)) {
    const first = data[0];
    if (isList(first)) return rowTable(data, first.length, options);
    if (isRecord(first) && (options.fields || !(first instanceof Date))) return recordTable(data, options);
    const d = options.dimensions ?? options.fields?.length ?? 1;
    return flatTable(data, data.length === d || data.length === 0 ? d : 1, options);
  }
  if (isRecord(data) && "columns" in data) return columnTable(data.columns, options);
  if (isRecord(data) && "dimensions" in data) return matrixTable(data, options);
  const forms =
    "an array of numbers, rows or records, a typed array, { values, dimensions }, { columns }, an Arrow table or, for a family of one variable, { edges, counts } or { lower, upper } (one value or record goes in [ ])";
  return refuse("The data", forms, data, "invalid-data");
}

/** Checks the data's shape. The values are checked as they are read. */
export function toTable(data: unknown, options: TableOptions): GivenTable {
  const table = tableOfAnyWidth(data, options);
  const expected = options.dimensions ?? options.fields?.length ?? table.dimensions;
  if (table.dimensions !== expected) {
    const owner = options.dimensions === undefined ? "fields names" : "the model has";
    throw invalid(
      `The data has ${counted(table.rows, "row")} of ${counted(table.dimensions, "variable")}, but ${owner} ${expected}. Give rows of ${expected} numbers.`,
    );
  }
  if (table.dimensions > limits.dimensions) {
    throw new MixtureError(
      "too-large",
      `The data has ${counted(table.dimensions, "variable")}, and the limit is ${limits.dimensions}. Check that rows and columns are not swapped.`,
    );
  }
  return options.levels === undefined ? table : codedTable(table, options.levels, options);
}

type KeysOf<Given> = Given extends readonly (infer Row)[]
  ? Row extends Level | null | Values
    ? never
    : keyof Row
  : never;

/**
 * Makes the compiler check literal `fields` against the keys of the data's records. It leaves alone a plain `string[]`,
 * and data of other forms, for which the fields only name the columns.
 */
export type FieldsOf<Given, Field extends string> = { readonly fields?: readonly Field[] } & (string extends Field
  ? unknown
  : [KeysOf<Given>] extends [never]
    ? unknown
    : { readonly fields?: readonly NoInfer<KeysOf<Given> & string>[] });
