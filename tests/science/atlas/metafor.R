# Arguments: a table of `gene y v`, and where to write `mean standard_error heterogeneity pvalue`.
paths <- commandArgs(trailingOnly = TRUE)
studies <- read.delim(paths[1])
pool <- function(gene) {
  fit <- metafor::rma(gene$y, gene$v, method = "DL")
  usual <- weights(fit)
  capped <- pmin(usual, 3 * (sum(usual) - usual))
  if (any(capped < usual)) fit <- metafor::rma(gene$y, gene$v, weights = capped, method = "DL")
  c(mean = fit$beta[1], standard_error = fit$se, heterogeneity = sqrt(fit$tau2), pvalue = fit$pval)
}
write.csv(t(sapply(split(studies, studies$gene), pool)), paths[2])
