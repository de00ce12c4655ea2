// Random mixtures of each family of one variable.

import fc from "fast-check";
import { familyFromJSON } from "../../src/families/registry";
import { Mixture } from "../../src/index";

export const between = (min, max) => fc.integer({ min: 0, max: 1e6 }).map((i) => min + ((max - min) * i) / 1e6);
export const positive = (min, max) => between(Math.log(min), Math.log(max)).map(Math.exp);

export const COMPONENTS = {
  normal: { mean: between(-50, 50), sd: positive(0.05, 20) },
  logNormal: { meanLog: between(-3, 5), sdLog: positive(0.05, 2) },
  exponential: { rate: positive(1e-3, 1e3) },
  weibull: { shape: positive(0.4, 12), scale: positive(0.01, 100) },
  gamma: { shape: positive(0.3, 3000), rate: positive(0.01, 100) },
  beta: { alpha: positive(0.6, 80), beta: positive(0.6, 80) },
  studentT: {
    mean: between(-5, 5).map((x) => [x]),
    scale: positive(0.1, 10).map((x) => [[x]]),
    degreesOfFreedom: positive(1, 30),
  },
  poisson: { rate: positive(0.2, 300) },
  negativeBinomial: { mean: positive(0.5, 100), size: positive(0.5, 30) },
};

export function mixturesOf(name, k) {
  const family = familyFromJSON({ name });
  const components = fc.array(fc.record(COMPONENTS[name]), { minLength: k, maxLength: k });
  return components.map((own) => new Mixture({ family, weights: own.map(() => 1 / k), components: own }));
}
