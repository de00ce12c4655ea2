import { broadcast, COLUMN, madd, minus, over, times } from "../simd";
import { decay } from "./ends";

/** The series of (1 − e^−x) / x, and the x below which it is better than the difference. */
const SERIES: usize = memory.data<f64>([1, -1.0 / 2, 1.0 / 6, -1.0 / 24, 1.0 / 120, -1.0 / 720, 1.0 / 5040, 0.025]);

/** For each x of a column, writes e^−x to the next, and (1 − e^−x) / x, its mean from 0 to x, to the one after. */
export function meanDecays(column: usize, span: usize): void {
  for (let p = column; p < column + span; p += 16) {
    const x = v128.load(p);
    const decayed = decay(f64x2.neg(x));
    const one = broadcast(SERIES);
    const x2 = times(x, x);
    const low = madd(x2, madd(x, broadcast(SERIES + 24), broadcast(SERIES + 16)), madd(x, broadcast(SERIES + 8), one));
    const high = madd(x2, broadcast(SERIES + 48), madd(x, broadcast(SERIES + 40), broadcast(SERIES + 32)));
    const small = f64x2.lt(x, broadcast(SERIES + 56));
    v128.store(p, decayed, COLUMN);
    v128.store(p, v128.bitselect(madd(times(x2, x2), high, low), over(minus(one, decayed), x), small), 2 * COLUMN);
  }
}
