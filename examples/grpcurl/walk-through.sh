#!/usr/bin/env bash
# Uploads studies, builds a compendium, trains, moves an alias and translates, with grpcurl alone.
#
# Run it in a folder with a studies.tsv (columns id, file, species, disease, tissue and study), the
# files that it names, and an animal's experiment.tsv. It writes prediction.json and found.json.
set -euo pipefail

# Where the services are. With TLS, give grpcurl -cacert in place of -plaintext.
: "${INGESTION:=localhost:50051}" "${TRAINER:=$INGESTION}" "${PREDICTION:=$INGESTION}"
export ORTHOCAST_API_KEY=${ORTHOCAST_API_KEY:-none}
PARENT=projects/tutorial

call() {  # ADDRESS METHOD, with the request on standard input
  grpcurl -plaintext -expand-headers -H 'authorization: Bearer ${ORTHOCAST_API_KEY}' -d @ "$@"
}
name_in() { grep -o "$PARENT/$1/[0-9a-f]*" | sed -n 1p; }

# An upload is a header, and then the file in chunks.
upload() {
  {
    printf '{"parent": "%s", "files": [{"filename": "%s", "size_bytes": %d, "sha256": "%s"}]}' \
      $PARENT "$1" "$(wc -c < "$1")" "$(sha256sum < "$1" | cut -c -64)"
    base64 -w 1048576 "$1" | sed 's/.*/{"chunk": "&"}/'
  } | call "$INGESTION" orthocast.v1.IngestionService/UploadDataset | name_in datasets
}
EXPERIMENT=$(upload experiment.tsv)

# Build a compendium from the table of studies and a dataset for each, and wait for the operation.
cells() {  # of one column of studies.tsv
  awk -F '\t' -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
                            { print $at[name] }' studies.tsv
}
finish() {  # the operation on standard input
  local request="{\"name\": \"$(name_in operations)\"}" state=
  until [[ $state == *'"done": true'* ]]; do
    state=$(call "$TRAINER" google.longrunning.Operations/WaitOperation <<< "$request") || return
  done
  echo "$state"
}
COLUMNS_JSON=$(for name in id species disease tissue study; do
  echo "{\"name\": \"$name\", \"texts\": {\"values\": [$(cells $name | sed 's/.*/"&"/' | paste -sd,)]}}"
done | paste -sd,)
DATASETS=$(paste <(cells id) <(cells file) | while read -r id file; do
  echo "\"$id\": \"$(upload "$file")\""
done | paste -sd,)

COMPENDIUM=$(call "$TRAINER" orthocast.v1.TrainerService/BuildCompendium << END | finish | name_in compendia
{"parent": "$PARENT", "studies": {"columns": [$COLUMNS_JSON]}, "datasets": {$DATASETS}}
END
)

# Train a model, and put it into production.
MODEL=$(call "$TRAINER" orthocast.v1.TrainerService/TrainModel << END | finish | name_in models
{"parent": "$PARENT", "compendium": "$COMPENDIUM"}
END
)
call "$TRAINER" orthocast.v1.AliasService/SetAlias << END
{"name": "$PARENT/aliases/production", "model": "$MODEL"}
END

# Translate the experiment, and find the prediction again by its label.
call "$PREDICTION" orthocast.v1.PredictionService/Translate > prediction.json << END
{"parent": "$PARENT", "request_id": "run-1", "labels": {"sample": "S-17"},
 "experiment": {"dataset": "$EXPERIMENT"}, "model": "production", "tissue": "gut"}
END
call "$PREDICTION" orthocast.v1.ArtifactService/ListArtifacts > found.json << END
{"parent": "$PARENT", "collection": "predictions", "labels": {"sample": "S-17"}}
END
