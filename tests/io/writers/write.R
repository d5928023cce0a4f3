# usage: Rscript write.R FOLDER
# Writes the clean graph and table of FOLDER again, with R's writers under their usual options.
setwd(commandArgs(trailingOnly = TRUE)[1])

writers <- list(
  csv = function(x, file) write.csv(x, file),
  csv_bare = function(x, file) write.csv(x, file, row.names = FALSE),
  csv_unquoted = function(x, file) write.csv(x, file, quote = FALSE),
  csv2 = function(x, file) write.csv2(x, file),
  table = function(x, file) write.table(x, file),
  table_unquoted = function(x, file) write.table(x, file, quote = FALSE),
  table_tabs = function(x, file) write.table(x, file, quote = FALSE, sep = "\t"),
  table_commas = function(x, file) write.table(x, file, sep = ","),
  table_corner = function(x, file) write.table(x, file, sep = "\t", col.names = NA),
  table_bare = function(x, file) write.table(x, file, row.names = FALSE, col.names = FALSE)
)

write_all <- function(x, kind, form) {
  for (writer in names(writers)) {
    writers[[writer]](x, file.path(kind, paste0("r_", form, "_", writer, ".txt")))
  }
}

for (nodes in c("numbers", "names")) {
  edges <- read.csv(paste0(nodes, ".csv"))
  write_all(edges, "weighted", paste0(nodes, "_frame"))
  write_all(unname(as.matrix(edges[1:2])), "plain", paste0(nodes, "_pairs"))
  ends <- sort(unique(c(edges$source, edges$target)))
  cross <- xtabs(weight ~ factor(source, ends) + factor(target, ends), edges)
  adjacency <- matrix(cross + t(cross), length(ends), dimnames = list(ends, ends))
  write_all(adjacency, "weighted", paste0(nodes, "_matrix"))
  write_all(data.frame(adjacency), "weighted", paste0(nodes, "_matrix_frame"))
  write.csv(addmargins(adjacency), file.path("weighted", paste0("r_", nodes, "_margins.csv")))
}
write_all(unname(adjacency), "weighted", "unnamed_matrix")

points <- read.csv("points.csv")
write_all(points, "points", "frame")
write_all(unname(as.matrix(points)), "points", "matrix")
write_all(cbind(points, Species = rep(c("a", "b", NA), length.out = nrow(points))), "points", "species")
