// Which kernel a structure other than the full one uses. A program that names no family is bundled without these.

import { zeros } from "../../base/math/vector";
import type { Kernel } from "../../contract/kernel";
import { type Components, offsetOf } from "../../contract/model";
import { conforms } from "./conformity";
import { SINGLE_REACH, type Ways } from "./emission";
import { expandedDiagonalKernel, expandedSphericalKernel } from "./expanded";
import { fewRowsKernel } from "./few-rows";
import { centreOf, denseKernel, diagonalKernel, whitenedOffset } from "./kernels";
import { CORRELATED, INDEPENDENT } from "./missing-kernel";
import { screened, screeningPays } from "./screened/kernel";
import type { Structure } from "./structure";
import { sharedKernel } from "./tied";

/** The squared distance from the centre, in standard deviations, up to which kernels about it keep 12 digits. */
const CENTRED_REACH = 1e4;
/** Past this, most responsibilities are 0, and skipping them gains more than expanding the squares does. */
const OVERLAPPING_REACH = 60;

/** The squared distance of component j's mean from `point`, in component `scale`'s standard deviations. */
function distanceFrom(model: Components, dense: boolean, j: number, point: Float64Array, scale: number): number {
  const { d, values } = model;
  if (dense) return whitenedOffset(model, j, scale, point, zeros(d));
  let distance = 0;
  for (let a = 0, at = offsetOf(model, j), variances = offsetOf(model, scale) + d; a < d; a++) {
    distance += (values[at + a] - point[a]) ** 2 / values[variances + a];
  }
  return distance;
}

/** The largest squared distance of a component from the common centre, in its own standard deviations. */
function farthestFromCentre(model: Components, { dense }: Structure): number {
  const centre = centreOf(model);
  let farthest = 0;
  for (let j = 0; j < model.k; j++) farthest = Math.max(farthest, distanceFrom(model, dense, j, centre, j));
  return farthest;
}

/** The kernel about the components' common centre, if it is quicker and keeps its digits. */
function centredKernel(model: Components, structure: Structure): Kernel | undefined {
  const { k, d } = model;
  const within = (reach: number): boolean => farthestFromCentre(model, structure) < reach;
  if (structure.dense) return structure.shared && k * (d - 2) > 4 && within(CENTRED_REACH) ? sharedKernel : undefined;
  if (structure.isotropic) return k * (d - 2) > 8 && within(CENTRED_REACH) ? expandedSphericalKernel : undefined;
  return k >= 6 && d >= 6 && within(OVERLAPPING_REACH) ? expandedDiagonalKernel : undefined;
}

export function waysOf(structure: Structure): Ways {
  const { dense, isotropic = false } = structure;
  const plainKernel = (model: Components): Kernel =>
    dense ? denseKernel : screeningPays(model) ? screened(diagonalKernel, isotropic) : diagonalKernel;
  return {
    kernel: (model) => centredKernel(model, structure) ?? plainKernel(model),
    suitsFloat32: (model) => !centredKernel(model, structure) || farthestFromCentre(model, structure) < SINGLE_REACH,
    conforms,
    completion: dense ? CORRELATED : INDEPENDENT,
    packed: dense ? undefined : fewRowsKernel,
  };
}
