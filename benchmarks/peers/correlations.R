# Times qgraph on the jobs in the first file, and writes times and results to the second.
suppressMessages(library(qgraph))
files <- commandArgs(trailingOnly = TRUE)
jobs <- jsonlite::fromJSON(files[1], simplifyVector = TRUE)
quietly <- function(value) suppressMessages(suppressWarnings(value))

correlate <- function(rows, method) {
  if (method == "polychoric") return(quietly(cor_auto(rows, verbose = FALSE)))
  cor(rows, method = method, use = if (anyNA(rows)) "pairwise.complete.obs" else "everything")
}

# Under pairwise deletion, n is bootnet's: the mean over pairs of the rows that have both.
fit <- function(rows, method, ...) {
  n <- nrow(rows)
  if (anyNA(rows)) n <- mean(crossprod(!is.na(rows))[lower.tri(diag(ncol(rows)))])
  quietly(EBICglasso(correlate(rows, method), n, threshold = FALSE, verbose = FALSE, ...))
}

permute_one <- function(job, k, ...) {
  first <- job$splits[k, ] + 1
  a <- fit(job$rows[first, ], job$method, ...)
  b <- fit(job$rows[-first, ], job$method, ...)
  sF <- 1 / (1 + norm(a - b, "F") / sqrt(ncol(a) / 2))
  c(max(abs(a - b)), abs(sum(abs(a)) - sum(abs(b))) / 2, sF)
}

correlate_one <- function(job, k, ...) correlate(job$rows, job$method)

# Timed at qgraph's default tolerance; compared at a tight one, where its choice is exact.
run <- function(job) {
  work <- if (is.null(job$splits)) correlate_one else permute_one
  items <- if (is.null(job$splits)) 1 else seq_len(nrow(job$splits))
  results <- lapply(items, function(k) as.vector(work(job, k, thr = 1e-10)))
  seconds <- min(replicate(2, system.time(for (k in items) work(job, k))[["elapsed"]]))
  list(seconds = seconds / length(items), results = results)
}

jsonlite::write_json(
  list(version = as.character(packageVersion("qgraph")), jobs = lapply(jobs, run)),
  files[2], digits = NA, auto_unbox = TRUE
)
