import { describe, expect, it } from "vitest";
import { triangle } from "../../src/base/math/cholesky";
import { cholesky, invertLower, precisionOf } from "../../src/wasm/cholesky";
import { generator, times } from "../support/data";
import { expectClose } from "../support/expect";

const AT = 3;
const pack = (rows: number[][]) => Float64Array.from([7, 7, 7, ...rows.flatMap((row, a) => row.slice(0, a + 1)), 7]);
const unpack = (packed: Float64Array, d: number) =>
  times(d, (a) => times(d, (b) => (b <= a ? packed[AT + triangle(a) + b] : 0)));
const transposed = (rows: number[][]) => rows.map((_, a) => rows.map((row) => row[a]));
const product = (left: number[][], right: number[][]) =>
  left.map((row) => row.map((_, b) => row.reduce((total, value, c) => total + value * right[c][b], 0)));

// Around the switch to wasm, and around its blocks of eight.
describe.each([1, 2, 7, 10, 11, 12, 15, 16, 17, 24, 25, 66])("with %i rows", (d) => {
  const { normal, uniform } = generator(d);
  const lower = times(d, (a) => times(d, (b) => (b < a ? normal(0, 1 / Math.sqrt(d)) : b > a ? 0 : 1 + uniform())));
  const matrix = product(lower, transposed(lower));

  it("cholesky finds the factor, in place too, and writes nothing around it", () => {
    const [given, out] = [pack(matrix), pack(matrix).fill(7)];
    expect(cholesky(given, AT, d, out, AT)).toBe(true);
    expectClose(out, pack(lower), 1e-13, 1);
    cholesky(given, AT, d, given, AT);
    expect(given).toEqual(out);
  });

  it("cholesky refuses a negative or NaN pivot", () => {
    for (const bad of [-1, Number.NaN]) {
      const given = pack(matrix);
      given[AT + triangle(d >> 1) + (d >> 1)] = bad;
      expect(cholesky(given, AT, d, given, AT)).toBe(false);
    }
  });

  it("a rule is asked about the pivots that are not clear, may factor another matrix, and changes the diagonal to match", () => {
    const [given, out] = [pack(matrix), pack(matrix)];
    const rule = (_, pivot) => {
      cholesky(pack(matrix), AT, d, pack(matrix), AT);
      return pivot + 2;
    };
    const clear = Float64Array.from(matrix, (_, a) => (a % 3 === 0 ? Infinity : 0));
    cholesky(given, AT, d, out, AT, rule, clear);
    const found = unpack(out, d);
    expectClose(pack(product(found, transposed(found))), given, 1e-13, 1);
    expectClose(given, pack(matrix.map((row, a) => row.with(a, row[a] + (a % 3 === 0 ? 2 : 0)))), 1e-13, 1);
  });

  it("a rule sees the factor as far as a suspect pivot", () => {
    const singular = matrix.map((row, a) => row.with(a, row[a] - (a % 5 === 4 ? lower[a][a] ** 2 : 0)));
    const out = pack(matrix).fill(7);
    cholesky(pack(singular), AT, d, out, AT, (a) => {
      const end = AT + triangle(a) + a;
      if (a % 5 === 4) expectClose(out.slice(0, end), pack(lower).slice(0, end), 1e-13, 1);
      return lower[a][a] ** 2;
    });
    expectClose(out, pack(lower), 1e-13, 1);
  });

  it("invertLower and precisionOf give the inverses", () => {
    const identity = times(d, (a) => times(d, (b) => Number(a === b)));
    const packed = pack(lower);
    invertLower(packed, AT, d);
    const inverse = unpack(packed, d);
    expect(packed).toEqual(pack(inverse));
    expectClose(product(inverse, lower), identity, 1e-13, 1);
    const precision = new Float64Array(triangle(d)).fill(7);
    precisionOf(packed, AT, d, precision);
    expectClose(precision, pack(product(transposed(inverse), inverse)).slice(AT, -1), 1e-13, 1);
  });
});
