# Times qgraph on the job in the first file, and writes times and results to the second.
suppressMessages(library(qgraph))
files <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::fromJSON(files[1], simplifyVector = TRUE)
quietly <- function(value) suppressMessages(suppressWarnings(value))

correlate <- function(rows) {
  if (job$method == "polychoric") return(quietly(cor_auto(rows, verbose = FALSE)))
  cor(rows, method = job$method, use = if (anyNA(rows)) "pairwise.complete.obs" else "everything")
}

# Under pairwise deletion, n is bootnet's: the mean over pairs of the rows that have both.
fit <- function(rows, ...) {
  n <- nrow(rows)
  if (anyNA(rows)) n <- mean(crossprod(!is.na(rows))[lower.tri(diag(ncol(rows)))])
  quietly(EBICglasso(correlate(rows), n, threshold = FALSE, verbose = FALSE, ...))
}

permute_one <- function(k, ...) {
  first <- job$splits[k, ] + 1
  a <- fit(job$rows[first, ], ...)
  b <- fit(job$rows[-first, ], ...)
  sF <- 1 / (1 + norm(a - b, "F") / sqrt(ncol(a) / 2))
  c(max(abs(a - b)), abs(sum(abs(a)) - sum(abs(b))) / 2, sF)
}

work <- if (is.null(job$splits)) function(k, ...) correlate(job$rows) else permute_one
items <- if (is.null(job$splits)) 1 else seq_len(nrow(job$splits))

# Timed at qgraph's default tolerance; compared at a tight one, where its choice is exact.
results <- lapply(items, function(k) as.vector(work(k, thr = 1e-10)))
seconds <- min(replicate(2, system.time(for (k in items) work(k))[["elapsed"]]))
jsonlite::write_json(
  list(
    seconds = seconds / length(items),
    results = results,
    version = as.character(packageVersion("qgraph"))
  ),
  files[2], digits = NA, auto_unbox = TRUE
)
