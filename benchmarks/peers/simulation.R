# Times the finite-sample study's loop on the cells in the first file, and writes to the second.
# The populations are given, so R is spared drawing and manipulating them.
suppressMessages(library(qgraph))
files <- commandArgs(trailingOnly = TRUE)
cells <- jsonlite::fromJSON(files[1], simplifyDataFrame = FALSE)
set.seed(1)

fit_sample <- function(network, n) {
  population <- solve(diag(nrow(network)) - network)
  corr <- cov2cor(rWishart(1, n - 1, population)[, , 1])
  corr <- (corr + t(corr)) / 2
  suppressMessages(suppressWarnings(EBICglasso(corr, n, threshold = FALSE, verbose = FALSE)))
}

run_cell <- function(cell) {
  sapply(seq_len(nrow(cell$first)), function(k) {
    difference <- fit_sample(cell$first[k, , ], cell$n) - fit_sample(cell$second[k, , ], cell$n)
    1 / (1 + norm(difference, "F") / sqrt(ncol(difference) / 2))
  })
}

invisible(run_cell(cells[[1]]))
seconds <- system.time(results <- lapply(cells, run_cell))[["elapsed"]]
jsonlite::write_json(
  list(
    seconds = seconds / length(unlist(results)),
    results = results,
    version = as.character(packageVersion("qgraph"))
  ),
  files[2], digits = NA, auto_unbox = TRUE
)
