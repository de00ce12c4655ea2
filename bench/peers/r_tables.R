# poLCA and flexmix, each from its own random start. Iterations are timed with the stopping rule switched off.
source(file.path(dirname(sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))), "peer.R"))

# Each takes the rows, the job and a number of iterations (NULL for the package's own rule).
latent_classes <- function(rows, job, iterations) {
  items <- paste(setdiff(names(rows), "z"), collapse = ", ")
  formula <- as.formula(sprintf("cbind(%s) ~ %s", items, if (job$covariate) "z" else "1"))
  limits <- if (is.null(iterations)) list() else list(maxiter = iterations, tol = -Inf)
  do.call(poLCA::poLCA, c(list(formula, rows, nclass = job$k, verbose = FALSE, calc.se = FALSE), limits))$llik
}
regressions <- function(rows, job, iterations) {
  control <- if (is.null(iterations)) list() else list(iter.max = iterations, tolerance = 0, minprior = 0)
  weights <- if (job$covariate) flexmix::FLXPmultinom(~z) else flexmix::FLXPconstant()
  model <- flexmix::FLXMRglm(family = job$response)
  flexmix::flexmix(y ~ x1 + x2, rows, k = job$k, model = model, concomitant = weights, control = control)@logLik
}

serve(function(job, arrays) {
  rows <- as.data.frame(arrays)
  run <- function(iterations) {
    set.seed(1)
    suppressMessages(suppressWarnings((if (is.null(job$response)) latent_classes else regressions)(rows, job, iterations)))
  }
  run(job$few)
  short <- best_of(function() run(job$few), repeats = 3, budget = 200)
  long <- best_of(function() run(job$many), repeats = 3, budget = 300)
  whole <- best_of(function() run(NULL), repeats = 3, budget = 300)
  list(iteration = (long$ms - short$ms) / (job$many - job$few), fit = whole$ms, logLikelihood = whole$result)
})
