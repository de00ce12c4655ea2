"""Mixtures of interval data in vectorised SciPy: EM for a fixed number of steps, or its optimiser on a histogram."""

import numpy as np
from peer import best_of, per_iteration, serve
from scipy import optimize, special

STEP = 1e-5


def normal(lower, upper, mean, sd):
    """Each interval's probability, and a function from the responsibilities over those to the next parameters."""
    a, b = (lower - mean) / sd, (upper - mean) / sd
    mass = special.ndtr(b) - special.ndtr(a)

    def maximize(scaled, count):
        low, high = np.exp(-0.5 * a * a), np.exp(-0.5 * b * b)
        first = scaled @ (low - high) / count / np.sqrt(2 * np.pi)
        second = 1 + scaled @ (a * low - b * high) / count / np.sqrt(2 * np.pi)
        return mean + sd * first, sd * np.sqrt(second - first**2)

    return mass, maximize


def exponential(lower, upper, rate):
    low, high = np.exp(-rate * lower), np.exp(-rate * upper)
    return low - high, lambda scaled, count: (1 / (1 / rate + scaled @ (lower * low - upper * high) / count),)


def gamma(lower, upper, shape, rate):
    a, b = rate * lower, rate * upper
    between = lambda own: special.gammainc(own, b) - special.gammainc(own, a)

    def maximize(scaled, count):
        mean = scaled @ between(shape + 1) / count * shape / rate
        slope = scaled @ (between(shape + STEP) - between(shape - STEP)) / (2 * STEP * count)
        gap = np.log(mean * rate) - special.digamma(shape) - slope
        found = optimize.brentq(lambda own: np.log(own) - special.digamma(own) - gap, 1e-3, 1e6, xtol=1e-14)
        return found, found / mean

    return between(shape), maximize


def weibull(lower, upper, shape, scale):
    """Its M-step has no closed form. This takes the gradient that any M-step would need, and stays where it is."""
    a, b = shape * np.log(lower / scale), shape * np.log(upper / scale)
    before, after = np.exp(a), np.exp(b)
    low, high = np.exp(-before), np.exp(-after)

    def gradient(scaled, _):
        left, right = before * low, after * high
        scaled @ (right - left), scaled @ (b * right - a * left)
        return shape, scale

    return low - high, gradient


def beta(lower, upper, p, q):
    """As for the Weibull, with the gradient by forward differences."""
    between = lambda p, q: special.betainc(p, q, upper) - special.betainc(p, q, lower)

    def gradient(scaled, _):
        scaled @ between(p + STEP, q), scaled @ between(p, q + STEP)
        return p, q

    return between(p, q), gradient


FAMILIES = {"normal": normal, "logNormal": normal, "exponential": exponential, "gamma": gamma, "weibull": weibull, "beta": beta}


def iterate(job, lower, upper):
    family = FAMILIES[job["family"]]
    if job["family"] == "logNormal":
        lower, upper = np.log(lower), np.log(upper)

    def run(iterations):
        components = job["components"]
        weights = np.full(len(components), 1 / len(components))
        for step in range(iterations + 1):
            parts = [family(lower, upper, *component) for component in components]
            total = sum(weight * mass for weight, (mass, _) in zip(weights, parts))
            # EM takes the log-likelihood at every step, to know when to stop.
            log_likelihood = np.log(total).sum()
            if step == iterations:
                return log_likelihood
            inverse = 1 / total
            counts = np.array([inverse @ mass for mass, _ in parts])
            components = [maximize(inverse, count) for count, (_, maximize) in zip(counts, parts)]
            weights = weights * counts / len(total)

    ms, log_likelihood = per_iteration(run, job)
    return {"ms": ms, "logLikelihood": log_likelihood if job["moves"] else run(0)}


def optimise(job, edges, counts):
    """Log-normal components, by BFGS from the parameters that made the data."""
    k, logs = len(job["components"]), np.log(edges)

    def loss(vector):
        cumulative = special.ndtr((logs[:, None] - vector[:k]) / np.exp(vector[k : 2 * k]))
        return -special.xlogy(counts, np.diff(cumulative @ special.softmax([0, *vector[2 * k :]]))).sum() / counts.sum()

    means, sds = np.transpose(job["components"])
    ms, found = best_of(lambda: optimize.minimize(loss, [*means, *np.log(sds), *np.zeros(k - 1)]))
    return {"ms": ms, "logLikelihood": -found.fun * counts.sum()}


serve(lambda job, **arrays: (optimise if "edges" in arrays else iterate)(job, **arrays))
