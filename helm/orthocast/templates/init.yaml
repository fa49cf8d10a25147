{{- /*
The servers never make a store, or a restart would hide the loss of its volume. This does: on
install, and on an upgrade that mends an install whose job never succeeded.
*/ -}}
{{- $this := list . "init" }}
{{- $wanted := .Release.IsInstall }}
{{- if and .Values.s3.create .Release.IsUpgrade }}
{{- range (lookup "batch/v1" "Job" .Release.Namespace "").items }}
{{- if and (hasPrefix (print (include "orthocast.nameOf" $this) "-") .metadata.name) (not .status.succeeded) }}
{{- $wanted = true }}
{{- end }}
{{- end }}
{{- end }}
{{- if and .Values.s3.create $wanted }}
{{- $metadata := include "orthocast.metadata" $this | fromYaml }}
apiVersion: batch/v1
kind: Job
{{- /* A job cannot be changed, so each revision has its own. */}}
metadata: {{ set $metadata "name" (print $metadata.name "-" .Release.Revision) | toJson }}
spec:
  template:
    {{- include "orthocast.pod" $this | nindent 4 }}
      restartPolicy: OnFailure
      containers:
        - name: init
          {{- include "orthocast.container" . | nindent 10 }}
          command: [orthocast-server, init, --wait]
          {{- include "orthocast.variables" . | nindent 10 }}
            {{- if eq .Values.s3.identity "keys" }}
            {{- include "orthocast.s3Keys" (list . "ORTHOCAST_S3_ACCESS_KEY" "ORTHOCAST_S3_SECRET_KEY") | nindent 12 }}
            {{- end }}
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
      {{- include "orthocast.volumes" (list . "s3") | nindent 6 }}
{{- end }}
