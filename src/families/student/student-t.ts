import { randomGamma } from "d3-random";
import { checkKeys } from "../../base/check";
import { MixtureError } from "../../base/errors";
import { triangle } from "../../base/math/cholesky";
import { logGammaRatio } from "../../base/math/gamma";
import { studentLogDensity, studentTails } from "../../base/math/tails";
import { range, zeros } from "../../base/math/vector";
import type { Family, Shrinkage } from "../../contract/emission";
import { createFamily, emissionOf } from "../../contract/family";
import { type Components, offsetOf } from "../../contract/model";
import { Schema } from "../../contract/schema";
import { SYMMETRIC, VECTOR } from "../../contract/shapes";
import type { Spread } from "../../contract/spread";
import { cholesky } from "../../wasm/cholesky";
import { shiftedAndScaled } from "../common/distributions";
import { gaussian } from "../gaussian/gaussian";
import { runLengths } from "../gaussian/pattern-runs";
import { closedFormKernel } from "../intervals/closed-form";
import { STUDENT_FORM } from "../intervals/summed";
import { LeastRows, tabulating } from "../intervals/tabulated";
import { studentKernel } from "./kernel";
import { FRESH_NU, LEAST_NU, MOST_NU, studentMaximizer } from "./maximize";
import { incompleteStudentKernel } from "./missing-kernel";
import { normalConstraints, normalPart, nuIndex, putBack, withoutNu } from "./normal-part";

export interface StudentTComponent {
  /** The centre; it is the mean where there is one. */
  readonly mean: readonly number[];
  /** d×d. The covariance is this times ν / (ν − 2), for ν above 2. */
  readonly scale: readonly (readonly number[])[];
  /** ν. The smaller it is, the heavier the tails. */
  readonly degreesOfFreedom: number;
}

function checkDefinite(values: Float64Array, at: number, d: number, label: string): void {
  if (!cholesky(values, at, d, zeros(triangle(d)), 0))
    throw new MixtureError("invalid-model", `${label} is not positive definite.`);
}

/** Student's t components of any number of variables, each with its own degrees of freedom, which a fit estimates. */
export function studentT(options?: Record<string, never>): Family<StudentTComponent> & { readonly name: "studentT" } {
  checkKeys(options, [], "studentT()");
  const normal = emissionOf(gaussian());
  const spread = normal.spread as Spread;
  const shrinkage = normal.shrinkage as Required<Shrinkage>;
  const kernel = studentKernel(normal);
  const part = (model: Components): Components => normalPart(model, normal);
  const nuOf = (model: Components, j: number): number => model.values[nuIndex(model, j)];
  return createFamily(
    { name: "studentT" },
    {
      schema: new Schema<StudentTComponent>({
        mean: { domain: "real", shape: VECTOR },
        scale: { domain: "real", shape: SYMMETRIC, check: checkDefinite },
        degreesOfFreedom: "positive",
      }),
      columns: normal.columns,
      starts: {
        cover(profile, values, at) {
          normal.starts.cover(profile, values, at);
          values[at + normal.schema.size(profile.survey.mean.length)] = FRESH_NU;
        },
        heavyTailed: true,
        cost: (d) => normal.starts.cost(d) + 40,
      },
      spread: {
        rowsAbsorbed: spread.rowsAbsorbed,
        logWidth: (model, j, a) => spread.logWidth(part(model), j, a),
        unresolved(model, j, a, profile) {
          const excess = spread.unresolved(part(model), j, a, profile);
          // In many variables a t's peak stands far above that of the normal with the same matrix.
          return excess && excess + Math.max(0, logGammaRatio(nuOf(model, j) / 2, model.d / 2)) / model.d;
        },
      },
      shrinkage: {
        penalty: (model) => shrinkage.penalty(part(model)),
        offsets: (model) => shrinkage.offsets(part(model)),
        logOccam(model, profile, scored) {
          // Each ν is one more parameter.
          return model.shares.reduce(
            (total, share) => total - Math.log1p(share * scored.rows) / 2,
            shrinkage.logOccam(part(model), profile, scored),
          );
        },
      },
      location: normal.location,
      sampler(model, j, random) {
        const { d, values } = model;
        const from = offsetOf(model, j);
        const centred = withoutNu(model);
        centred.values.fill(0, offsetOf(centred, j), offsetOf(centred, j) + d);
        const draw = normal.sampler(centred, j, random);
        const precision = randomGamma.source(random)(nuOf(model, j) / 2, 2 / nuOf(model, j));
        return (out, at) => {
          draw(out, at);
          const stretch = 1 / Math.sqrt(Math.max(precision(), 1e-200));
          for (let a = 0; a < d; a++) out[at + a] = values[from + a] + stretch * out[at + a];
        };
      },
      distribution(model, j) {
        const [mean, scale, nu] = model.values.subarray(offsetOf(model, j));
        return shiftedAndScaled(
          mean,
          Math.sqrt(scale),
          (t) => studentLogDensity(nu, t),
          (t) => studentTails(nu, t),
          (t) => -(nu + 1) / (nu / t + t),
        );
      },
      intervals: tabulating(LeastRows.quadrature, closedFormKernel(STUDENT_FORM)),
      varianceOptions: normal.varianceOptions,
      kernel: () => kernel,
      marginalizing({ columns }) {
        const incomplete = incompleteStudentKernel(normal);
        return { columns: { ...columns, derived: runLengths }, kernel: () => incomplete };
      },
      maximize: studentMaximizer(normal),
      geometry: {
        restore(model, near, constraints) {
          const own = withoutNu(model);
          if (!normal.geometry.restore(own, part(near), normalConstraints(constraints, model))) return false;
          putBack(own, model);
          for (let j = 0; j < model.k; j++) {
            // The likelihood is smooth in 1 / ν, so the extrapolation is taken there, to first order.
            const plain = nuOf(near, j);
            const change = nuOf(model, j) / plain - 1;
            if (change === 0) continue;
            const extrapolation = plain < MOST_NU ? plain / (1 - Math.min(Math.max(change, -0.5), 0.5)) : plain;
            model.values[nuIndex(model, j)] = Math.min(Math.max(extrapolation, LEAST_NU), MOST_NU);
          }
          return true;
        },
        sensitivity(model, j, out, at) {
          const { d } = model;
          const nu = nuOf(model, j);
          normal.geometry.sensitivity(part(model), j, out, at);
          out[at + normal.schema.size(d)] = d / (nu * (nu + d + 2));
        },
      },
      rounding: {
        boundNoise: (model) => normal.rounding?.boundNoise?.(part(model)) ?? 0,
        suitsFloat32: (model, profile) =>
          range(model.k).every((j) => nuOf(model, j) < 1000) &&
          (normal.rounding?.suitsFloat32?.(part(model), profile) ?? true),
      },
    },
  );
}
