// Each library's default fit, in the forms that measures.mjs takes.

import { mclustQuality, sklearnCalls } from "../peers/native.mjs";
import { bestOf, WARM } from "../timing.mjs";
import { mean } from "./measures.mjs";

export const ourFitter =
  ({ fit }) =>
  (k, fitted, jittered) => {
    const { ms, result } = bestOf(() => fit(fitted, { k }), WARM);
    return { ms, density: mean(result.model.logDensity(jittered)), labels: result.model.predict(fitted) };
  };

export const ourScorer =
  ({ fit, gaussian }, covariance) =>
  (fitted, fresh) =>
    fit(fitted, { k: 1, family: gaussian({ covariance }) }).model.logDensity(fresh);

const ask = (peer, job, fitted, fresh) =>
  peer({ ...job, d: fitted[0].length }, { data: fitted.flat(), fresh: fresh.flat() });

export const peerFitters = {
  "scikit-learn": (k, ...rows) => ask(sklearnCalls, { task: "quality", k, timing: WARM }, ...rows),
  mclust: (k, ...rows) => ask(mclustQuality, { k }, ...rows),
};

export const sklearnScorer =
  (covariance) =>
  (...rows) =>
    ask(sklearnCalls, { task: "logDensities", covariance }, ...rows);
