# Times qgraph on the job in the first file, and writes times and results to the second.
suppressMessages(library(qgraph))
files <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::fromJSON(files[1], simplifyVector = TRUE)

# `threshold` is always named: R would otherwise take `thr` as short for it.
fit <- function(corr, n, ...) {
  suppressMessages(suppressWarnings(EBICglasso(corr, n, threshold = FALSE, verbose = FALSE, ...)))
}

fit_one <- function(k, ...) fit(job$corrs[k, , ], job$n, ...)

permute_one <- function(k, ...) {
  first <- job$splits[k, ] + 1
  a <- fit(cor(job$rows[first, ]), length(first), ...)
  b <- fit(cor(job$rows[-first, ]), nrow(job$rows) - length(first), ...)
  sF <- 1 / (1 + norm(a - b, "F") / sqrt(ncol(a) / 2))
  c(max(abs(a - b)), abs(sum(abs(a)) - sum(abs(b))) / 2, sF)
}

work <- if (is.null(job$splits)) fit_one else permute_one
items <- seq_len(nrow(if (is.null(job$splits)) job$corrs else job$splits))

# Timed at qgraph's default tolerance; compared at a tight one, where its choice is exact.
results <- lapply(items, function(k) as.vector(work(k, thr = 1e-10)))
seconds <- min(replicate(3, system.time(for (k in rep(items, job$rounds)) work(k))[["elapsed"]]))
jsonlite::write_json(
  list(
    seconds = seconds / length(items) / job$rounds,
    results = results,
    version = as.character(packageVersion("qgraph"))
  ),
  files[2], digits = NA, auto_unbox = TRUE
)
