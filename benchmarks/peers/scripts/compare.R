# In place of `netkin compare FILE --by group [--out FOLDER]`.
script <- sub("--file=", "", grep("--file=", commandArgs(), value = TRUE))
source(file.path(dirname(script), "permutation_test.R"))
arguments <- commandArgs(trailingOnly = TRUE)

survey <- na.omit(read.csv(arguments[1]))
groups <- lapply(split(survey[-1], survey$group), as.matrix)
pairs <- combn(groups, 2, simplify = FALSE)
done <- ceiling(24 / length(pairs))
tests <- lapply(pairs, function(pair) permutation_test(pair[[1]], pair[[2]], done, 999))

if (length(arguments) > 1) {
  setwd(arguments[2])
  nets <- lapply(groups, network)
  layout <- averageLayout(nets)
  differences <- (nets[[1]] - nets[[2]])[upper.tri(nets[[1]])]
  figures <- list(
    networks = function() {
      par(mfrow = c(1, 2))
      for (net in nets) qgraph(net, layout = layout)
    },
    difference = function() qgraph(nets[[1]] - nets[[2]], layout = layout),
    edges = function() dotchart(head(differences[order(-abs(differences))], 20)),
    histogram = function() hist(differences),
    tests = function() {
      par(mfrow = c(1, 3))
      apply(tests[[1]]$null, 1, hist)
    }
  )
  for (name in names(figures)) {
    png(paste0(name, ".png"), 6, 4, "in", res = 200)
    figures[[name]]()
    dev.off()
    pdf(paste0(name, ".pdf"), 6, 4)
    figures[[name]]()
    dev.off()
  }
  for (name in names(nets)) write.csv(nets[[name]], paste0(name, ".csv"))
}
answer(
  results = sapply(tests, function(test) test$observed[["sF"]]),
  saved = sum(sapply(tests, function(test) test$saved))
)
