# In place of `netkin power A B --n N --simulations COUNT`. One study stands for all.
script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "permutation_test.R"))
arguments <- commandArgs(trailingOnly = TRUE)

draw <- function(file) {
  weights <- as.matrix(read.csv(file, header = FALSE))
  root <- chol(solve(diag(ncol(weights)) - weights))
  matrix(rnorm(as.integer(arguments[3]) * ncol(root)), ncol = ncol(root)) %*% root
}
test <- permutation_test(draw(arguments[1]), draw(arguments[2]), 50, 199 * as.integer(arguments[4]))
answer(saved = test$saved)
