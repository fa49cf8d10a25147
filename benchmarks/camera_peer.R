# Seconds that limma takes to test Reactome. Arguments: a matrix of counts, and a GMT file.
library(limma)
a <- commandArgs(TRUE)
counts <- as.matrix(read.delim(a[1], row.names = 1))
design <- cbind(1, startsWith(colnames(counts), "d_"))
lines <- strsplit(readLines(a[2]), "\t")
sets <- lapply(lines, tail, -2)
values <- voom(counts, design)
t <- eBayes(lmFit(values, design))$t[, 2]
index <- ids2indices(sets, rownames(counts))
best <- function(work) min(replicate(3, system.time(work())[["elapsed"]]))
cat(best(function() camera(values, index, design)), best(function() cameraPR(t, index)))
