export { betaIntervals, studentIntervals } from "../intervals/beta";
export { negativeBinomialIntervals, poissonIntervals } from "../intervals/counts";
