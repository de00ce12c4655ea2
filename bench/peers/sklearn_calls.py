"""Whole scikit-learn calls, with default options unless the job gives others."""

import numpy as np
from peer import COVARIANCE_TYPES, best_of, serve
from sklearn.mixture import GaussianMixture


def timed_fit(job, rows):
    model = GaussianMixture(job["k"], random_state=0, **job.get("options", {}))
    return best_of(lambda: model.fit(rows), **job.get("timing", {}))


def fit(job, rows):
    ms, model = timed_fit(job, rows)
    return {"ms": ms, "logLikelihood": model.score_samples(rows).sum()}


def density(job, rows, fresh):
    ms, model = timed_fit(job, rows)
    return {"ms": ms, "density": model.score(fresh.reshape(-1, job["d"]))}


def quality(job, rows, fresh):
    ms, model = timed_fit(job, rows)
    return {"ms": ms, "density": model.score(fresh.reshape(-1, job["d"])), "labels": model.predict(rows).tolist()}


def log_densities(job, rows, fresh):
    model = GaussianMixture(covariance_type=COVARIANCE_TYPES[job["covariance"]]).fit(rows)
    return model.score_samples(fresh.reshape(-1, job["d"])).tolist()


def select(job, rows):
    sizes = range(1, job["max"] + 1)
    ms, models = best_of(lambda: [GaussianMixture(k, random_state=0).fit(rows) for k in sizes], repeats=20)
    best = min(models, key=lambda model: model.bic(rows))
    return {"ms": ms, "k": best.n_components}


def responsibilities(job, rows, means):
    d = job["d"]
    model = GaussianMixture(job["k"])
    model.weights_ = np.full(job["k"], 1 / job["k"])
    model.means_ = means.reshape(-1, d)
    model.precisions_cholesky_ = np.tile(np.eye(d), (job["k"], 1, 1))

    def batch():
        for _ in range(job["calls"]):
            result = model.predict_proba(rows)
        return result

    ms, result = best_of(batch)
    return {"ms": ms / job["calls"], "sumOfSquares": np.square(result).sum()}


TASKS = {
    "fit": fit,
    "density": density,
    "quality": quality,
    "logDensities": log_densities,
    "select": select,
    "responsibilities": responsibilities,
}
serve(lambda job, data, **arrays: TASKS[job["task"]](job, data.reshape(-1, job["d"]), **arrays))
