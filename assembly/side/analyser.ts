export { analyserLogJoint, analyserMoments } from "../analyser/pass";
