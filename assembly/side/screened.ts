export { findReaches } from "../screened/neighbours";
export { screenTile } from "../screened/pass";
