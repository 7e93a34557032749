# Fits the model in the first file with statnet's ergm, and writes time and results to the second.
suppressMessages(library(ergm))
files <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::fromJSON(files[1], simplifyVector = TRUE)

net <- network(job$ties, directed = job$directed)
model <- as.formula(paste("net ~", job$formula))
invisible(suppressMessages(ergm(net ~ edges)))  # Loads what ergm loads on first use.
seconds <- system.time(
  fit <- suppressWarnings(suppressMessages(ergm(
    model,
    constraints = if (job$fixed_edges) ~edges else ~.,
    control = control.ergm(seed = 1)
  )))
)[["elapsed"]]
jsonlite::write_json(
  list(seconds = seconds, coef = unname(coef(fit)), version = as.character(packageVersion("ergm"))),
  files[2], digits = NA, auto_unbox = TRUE
)
