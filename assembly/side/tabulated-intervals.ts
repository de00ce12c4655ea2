export { addMoments, anyLeft, gatherRows, locateEnds, lookUpRows } from "../intervals/tabulated";
