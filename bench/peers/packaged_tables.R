# Real tables that are too large to keep in the checkout, from R's packages.

script <- sub("--file=", "", grep("^--file=", commandArgs(), value = TRUE))
source(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), "peer.R"))

packaged <- function(name, package) as.data.frame(get(data(list = name, package = package, envir = environment())))

# Every `every`-th complete row, with its class last.
labelled <- function(table, class, columns, every = 1) {
  rows <- na.omit(cbind(data.matrix(table[columns]), as.integer(factor(class(table)))))
  unname(rows[seq(1, nrow(rows), by = every), , drop = FALSE])
}

TABLES <- list(
  diamonds = function() labelled(packaged("diamonds", "ggplot2"), function(t) t$cut, c(1, 5:10), every = 3),
  flchain = function() labelled(survival::flchain, function(t) t$flc.grp %/% 2, c(1, 4, 5, 7, 9)),
  letters = function() labelled(packaged("LetterRecognition", "mlbench"), function(t) t$lettr, 2:17),
  satellite = function() labelled(packaged("Satellite", "mlbench"), function(t) t$classes, 1:36),
  shuttle = function() labelled(packaged("Shuttle", "mlbench"), function(t) t$Class, 1:9, every = 3),
  spam = function() labelled(packaged("spam", "kernlab"), function(t) t$type, 1:57),
  storms = function() labelled(packaged("storms", "dplyr"), function(t) t$status, c("lat", "long", "wind", "pressure")),
  txhousing = function() labelled(packaged("txhousing", "ggplot2"), function(t) t$year %/% 2, 4:8)
)

serve(function(job, arrays) TABLES[[job$name]]())
