# limma's tests of the sets in sets.tsv, on the matrix in matrix.tsv and on its moderated t.
library(limma)
x <- as.matrix(read.delim("matrix.tsv", row.names = 1))
sets <- with(read.delim("sets.tsv"), split(gene + 1, set))
design <- cbind(1, startsWith(colnames(x), "d_"))
t <- eBayes(lmFit(x, design))$t[, 2]
write.csv(data.frame(t), "t.csv")
write.csv(camera(x, sets, design, sort = FALSE), "camera.csv")
write.csv(cameraPR(t, sets, sort = FALSE), "0.01.csv")
write.csv(cameraPR(t, sets, inter.gene.cor = 0.05, sort = FALSE), "0.05.csv")
