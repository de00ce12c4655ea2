// Factor analysers on long rows. A row is near few components, so lanes run across its variables, and each component
// takes only the rows that can matter to it, four at a time.
//
// Scratch: the tile's rows, each in one run; four lines of work; B·z for four rows; and B·z for each component and row.

import { COLUMN, PANEL } from "../simd";
import { bound, LOWER, narrow, UPPER } from "./bounds";
import { addMoments, addProducts, centre, project } from "./exact";
import { d, factors, headOf, line, rank, setTable } from "./table";

const TILE_ROWS: usize = COLUMN / 8;
/** If these many rows keep half the components, the others are not screened. */
const TRIAL_ROWS: usize = 16;
/** The rows that one component takes. */
const LIST: usize = memory.data(<i32>(TILE_ROWS * 4 + 16), 16);
/** A number for each of four rows. */
const FOUR: usize = memory.data(32, 16);

let rows: usize = 0;
let work: usize = 0;
let projected: usize = 0;

function setTile(dimensions: usize, ownRank: usize, table: usize, scratch: usize): void {
  setTable(dimensions, ownRank, table);
  rows = scratch;
  work = rows + TILE_ROWS * line;
  projected = work + 4 * line;
}

@inline
function keptProjections(j: usize, row: usize): usize {
  return projected + (j * TILE_ROWS + row + 4) * factors * 8;
}

function readRows(x: usize, span: usize): void {
  const bytes = line;
  for (let first: usize = 0, out = rows; first < span; first += PANEL, out += 8 * bytes) {
    for (let a: usize = 0; a * 8 < bytes; a += 2) {
      for (let lanes: usize = 0, to = out + a * 8; lanes < PANEL; lanes += 16, to += 2 * bytes) {
        const from = x + a * COLUMN + first + lanes;
        const left = a < d ? v128.load(from) : f64x2.splat(0);
        const right = a + 1 < d ? v128.load(from, COLUMN) : f64x2.splat(0);
        v128.store(to, v128.shuffle<f64>(left, right, 0, 2));
        v128.store(to + bytes, v128.shuffle<f64>(left, right, 1, 3));
      }
    }
  }
}

/** Writes −∞ to the entries of `joint` that are surely out of reach, for four rows. Returns how many it leaves. */
function screen(first: usize, k: usize, cutoff: f64, joint: usize): usize {
  for (let i: usize = 0; i < 4; i++) {
    narrow(rows + (first + i) * line, work + (i * line) / 2);
    store<f64>(FOUR + 8 * i, -Infinity);
  }
  joint += 8 * first;
  for (let j: usize = 0; j < k; j++) {
    bound(work, j, work + 2 * line);
    for (let lanes: usize = 0; lanes < 32; lanes += 16) {
      v128.store(FOUR + lanes, f64x2.pmax(v128.load(FOUR + lanes), v128.load(LOWER + lanes)));
      v128.store(joint + j * COLUMN + lanes, v128.load(UPPER + lanes));
    }
  }
  let left = k * 4;
  for (let j: usize = 0; j < k; j++, joint += COLUMN) {
    for (let lane: usize = 0; lane < 32; lane += 8) {
      if (!(load<f64>(joint + lane) < load<f64>(FOUR + lane) + cutoff)) continue;
      store<f64>(joint + lane, -Infinity);
      left--;
    }
  }
  return left;
}

/** Lists the rows whose entry in the column is not `absent`, padded to fours with the first row. Returns how many. */
function listRows(column: usize, count: usize, absent: f64): usize {
  let length: usize = 0;
  for (let row: usize = 0; row < count; row++) {
    store<u32>(LIST + 4 * length, <u32>row);
    length += <usize>(load<f64>(column + 8 * row) !== absent);
  }
  v128.store(LIST + 4 * length, v128.load32_splat(LIST));
  return length;
}

@inline
function listed(m: usize): usize {
  return <usize>load<u32>(LIST + 4 * m);
}

/** Fills `joint`, with −∞ for entries that are surely more than `cutoff` below their row's largest. */
export function analyserLogJoint(
  x: usize,
  span: usize,
  dimensions: usize,
  k: usize,
  ownRank: usize,
  table: usize,
  joint: usize,
  scratch: usize,
  cutoff: f64,
): void {
  setTile(dimensions, ownRank, table, scratch);
  readRows(x, span);
  const count = span >> 3;
  for (let j: usize = 0; j < k; j++) memory.fill(joint + j * COLUMN, 0, span);
  for (let first: usize = 0, left: usize = 0; cutoff > -Infinity && first < count; first += 4) {
    if (first === TRIAL_ROWS && left * 2 > first * k) break;
    left += screen(first, k, cutoff, joint);
  }
  for (let j: usize = 0; j < k; j++, joint += COLUMN) {
    const length = listRows(joint, count, -Infinity);
    for (let m: usize = 0; m < length; m += 4) {
      for (let i: usize = 0; i < 4; i++)
        store<f64>(FOUR + 8 * i, centre(rows + listed(m + i) * line, j, work + 16 * i));
      project(work, j, projected);
      for (let i: usize = 0, p = projected; i < 4 && m + i < length; i++) {
        let squares: f64 = 0;
        for (let f: usize = 0, kept = keptProjections(j, listed(m + i)); f < factors; f++, p += 8, kept += 8) {
          squares += load<f64>(p) * load<f64>(p);
          store<f64>(kept, load<f64>(p));
        }
        const value = load<f64>(FOUR + 8 * i) + squares / 2;
        // Both parts overflow for a row that is far enough.
        store<f64>(joint + 8 * listed(m + i), value < Infinity ? load<f64>(headOf(j)) + value : -Infinity);
      }
    }
  }
}

/**
 * Adds the diagonal kernel's statistics, and after them each component's Σ r·(B·z)·zᵀ. With 0 for `x`, it takes the rows
 * and B·z that `analyserLogJoint` has just left in the scratch.
 */
export function analyserMoments(
  x: usize,
  span: usize,
  dimensions: usize,
  k: usize,
  ownRank: usize,
  table: usize,
  r: usize,
  scratch: usize,
  sums: usize,
): void {
  setTile(dimensions, ownRank, table, scratch);
  if (x) readRows(x, span);
  for (let j: usize = 0; j < k; j++, r += COLUMN) {
    const length = listRows(r, span >> 3, 0);
    for (let m: usize = 0; m < length; m += 4) {
      for (let i: usize = 0; i < 4; i++) {
        const row = listed(m + i);
        centre(rows + row * line, j, work + 16 * i);
        store<f64>(FOUR + 8 * i, m + i < length ? load<f64>(r + 8 * row) : 0);
        if (!x) memory.copy(projected + i * factors * 8, keptProjections(j, row), factors * 8);
      }
      if (x) project(work, j, projected);
      addMoments(work, FOUR, sums + j * d * 16);
      addProducts(work, FOUR, projected, sums + (k * 2 + j * rank) * d * 8);
    }
  }
}
