export { addMoments, gatherRows, locateEnds, lookUpRows } from "../intervals/tabulated";
