import { peer } from "./runner.mjs";

const sklearnNeeds = { name: "scikit-learn", requires: "sklearn", packages: "scikit-learn" };
const mclustNeeds = { name: "mclust", requires: "mclust", packages: "r-base=4.5 r-mclust r-jsonlite" };

/** Whole calls: the job's `task` names a function in the script. */
export const sklearnCalls = peer({ ...sklearnNeeds, script: "sklearn_calls.py" });

/** Default fits and iterations on wide data. */
export const sklearnEmbeddings = peer({ ...sklearnNeeds, script: "sklearn_embeddings.py" });

/** A photograph's pixels. scikit-learn reads it with Pillow. */
export const sklearnPhotograph = peer({
  name: "Pillow",
  script: "sklearn_photograph.py",
  requires: "PIL",
  packages: "scikit-learn pillow",
});

/** A default fit with a given k, and its density on new rows. */
export const mclustQuality = peer({ ...mclustNeeds, script: "mclust_quality.R" });

/** The rows of the table `job.name`, each with its class last. */
export const packagedTable = peer({
  name: "R's tables",
  script: "packaged_tables.R",
  requires: "mlbench",
  packages: "r-base=4.5 r-mlbench r-kernlab r-ggplot2 r-dplyr r-survival r-jsonlite",
});

// The rest time EM iterations. They take the job `{ covariance, n, d, k, few, many }` with the arrays `data` and
// `start`, and answer `{ ms, logLikelihood }`: the time of one iteration, and the total after `many` of them.

export const sklearn = peer({ ...sklearnNeeds, script: "sklearn_iteration.py" });

export const armadillo = peer({
  name: "Armadillo",
  script: "armadillo_iteration.cpp",
  requires: "armadillo",
  packages: "armadillo cxx-compiler",
  flags: ["-DARMA_DONT_USE_WRAPPER", "-lblas", "-llapack"],
});

export const mclust = peer({ ...mclustNeeds, script: "mclust_iteration.R" });

export const pomegranate = peer({
  name: "pomegranate",
  script: "pomegranate_iteration.py",
  requires: "pomegranate",
  packages: "pomegranate=1 pytorch-cpu",
  inner: "pomegranate",
});

export const numpyExponential = peer({
  name: "NumPy",
  script: "numpy_exponential.py",
  requires: "numpy",
  packages: "numpy",
});
