// The core module: the kernels that `fit` can reach without another import. The others are in side/.
// Nothing here allocates. The caller in src/ lays memory out and passes pointers, mostly to the columns of a tile (see simd.ts).

export { narrowColumns, widenColumns } from "./compact";
export { combineColumns, fillAbsent, logColumn } from "./elementwise";
export { fullLogJoint } from "./families/gaussian-density";
export { addMoments, diagonalLogJoint, diagonalMoments } from "./families/gaussian-diagonal";
export { addGapCovariances, centreObserved, completeRows, markGaps } from "./families/gaussian-missing";
export { fullMoments } from "./families/gaussian-moments";
export { prunedLogJoint } from "./families/gaussian-pruned";
export { centreColumns, linearLogJoint, squareColumns } from "./families/linear";
export { gather } from "./gather";
export { kMeans } from "./kmeans";
export { choleskyFrom, combineRows, invertLower, lowerGram } from "./matrix";
export { argMax, logSumExp, scaleRows, transposeOut } from "./normalize";
export { weightedSums } from "./products";
