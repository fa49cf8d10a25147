# The reference analysis. Arguments: a matrix whose first column names each row's gene, the design
# variables, the treatment (counts, quantiles or none), the file to write, the formula, and the
# coefficients or contrasts to test. Genes are filtered by the smallest `group`.
suppressMessages(library(edgeR))
a <- commandArgs(TRUE)
table <- read.delim(a[1], quote = "", na.strings = "")
x <- as.matrix(table[-1])
variables <- read.delim(a[2])
design <- model.matrix(as.formula(a[5]), variables)
colnames(design) <- make.names(colnames(design))
if (a[3] == "counts") {
  y <- DGEList(rowsum(x, table[[1]]))
  y <- y[filterByExpr(y, group = variables$group), , keep.lib.sizes = FALSE]
  x <- voom(calcNormFactors(y), design)
} else {
  if (a[3] == "quantiles") x <- normalizeQuantiles(x)
  rownames(x) <- table[[1]]
  x <- x[order(-rowMeans(x, na.rm = TRUE)), ]
  x <- x[!duplicated(rownames(x)), ]
}
fit <- eBayes(contrasts.fit(lmFit(x, design), makeContrasts(contrasts = a[-(1:5)], levels = design)))
tables <- lapply(a[-(1:5)], function(name) {
  cbind(contrast = name, symbol = rownames(fit), topTable(fit, name, Inf, sort.by = "none"))
})
write.csv(do.call(rbind, tables), a[4], row.names = FALSE)
