# Translate a DESeq2, edgeR or limma result on an Orthocast server. Needs httr2 and jsonlite.
#
#   source("orthocast.R")
#   human <- orthocast_translate(DESeq2::results(dds), tissue = "liver")
#
# The genes are the row names, or a column. `...` takes the options of `orthocast predict`.
orthocast_translate <- function(results, ...,
                                url = Sys.getenv("ORTHOCAST_URL", "http://localhost:8080"),
                                project = Sys.getenv("ORTHOCAST_PROJECT", "default"),
                                key = Sys.getenv("ORTHOCAST_API_KEY")) {
  file <- tempfile(fileext = ".csv")
  on.exit(unlink(file))
  results <- as.data.frame(results)
  write.csv(results, file, row.names = .row_names_info(results) > 0)

  options <- lapply(list(...), paste, collapse = ",")
  request <- httr2::request(paste0(url, "/v1/projects/", project, ":translate"))
  request <- do.call(httr2::req_body_multipart, c(list(request, file = curl::form_file(file)), options))
  request <- httr2::req_error(request, body = function(response) {
    httr2::resp_body_json(response)$error$message
  })
  if (nzchar(key)) request <- httr2::req_auth_bearer_token(request, key)
  answer <- httr2::resp_body_json(httr2::req_perform(request), simplifyVector = TRUE)

  for (text in answer$warnings$message) warning(text, call. = FALSE)
  structure(answer$rows, applicability = answer$applicability, notes = answer$notes, name = answer$name)
}
