# The permutation test that the other R scripts share.
suppressMessages(library(qgraph))

network <- function(rows) {
  suppressMessages(suppressWarnings(EBICglasso(cor(rows), nrow(rows), verbose = FALSE)))
}

statistics <- function(x, y) {
  a <- network(x)
  b <- network(y)
  sF <- 1 / (1 + norm(a - b, "F") / sqrt(ncol(a) / 2))
  c(M = max(abs(a - b)), S = abs(sum(abs(a)) - sum(abs(b))) / 2, sF = sF)
}

# Does `done` of `wanted` permutations, and states the seconds that the others would take.
permutation_test <- function(x, y, done, wanted) {
  observed <- statistics(x, y)
  pooled <- rbind(scale(x), scale(y))
  seconds <- system.time(null <- replicate(done, {
    first <- sample(nrow(pooled), nrow(x))
    statistics(pooled[first, ], pooled[-first, ])
  }), gcFirst = FALSE)[["user.self"]]
  list(observed = observed, null = null, saved = seconds * (wanted / done - 1))
}

answer <- function(...) cat(jsonlite::toJSON(list(...), digits = NA, auto_unbox = TRUE))
