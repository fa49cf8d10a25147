{{/* Helpers that are about one component take (list $ "component"). */}}

{{- define "orthocast.name" -}}
{{- $name := contains .Chart.Name .Release.Name | ternary .Release.Name (print .Release.Name "-" .Chart.Name) -}}
{{- $name | trunc 44 | trimSuffix "-" -}}
{{- end }}

{{- define "orthocast.nameOf" -}}
{{- $component := last . -}}
{{- include "orthocast.name" (first .) }}{{ if ne $component "all" }}-{{ $component }}{{ end -}}
{{- end }}

{{- define "orthocast.host" -}}
{{ include "orthocast.nameOf" . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "orthocast.release" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "orthocast.selector" -}}
{{ include "orthocast.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "orthocast.metadata" -}}
{{- $ := first . -}}
name: {{ include "orthocast.nameOf" . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "orthocast.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* Each service, and the gRPC services that only it answers. */}}
{{- define "orthocast.services" -}}
{{ .Files.Get "files/services.yaml" }}
{{- end }}

{{/* Each deployment of the server, and its values. */}}
{{- define "orthocast.servers" -}}
{{- $names := include "orthocast.services" . | fromYaml | keys | sortAlpha -}}
{{- range $name, $_ := omit .Values.services "default" }}{{ if not (has $name $names) }}
{{- fail (printf "services.%s is none of default, %s." $name (join ", " $names)) }}
{{- end }}{{ end }}
{{- range .Values.split | ternary $names (list "all") }}
{{ . }}: {{ mergeOverwrite (deepCopy $.Values.services.default) (get $.Values.services . | default dict) | toJson }}
{{- end }}
{{- end }}

{{/* Every process answers for artifacts, aliases, operations and keys; routes send those here. */}}
{{- define "orthocast.anyServer" -}}
{{ .Values.split | ternary "ingestion" "all" }}
{{- end }}

{{- define "orthocast.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "orthocast.name" .) "") }}
{{- end }}

{{/* Takes (list $ "auth"), or "s3", "tls" or "dask". */}}
{{- define "orthocast.secret" -}}
{{ (get (first .).Values (last .)).existingSecret | default (include "orthocast.nameOf" .) }}
{{- end }}

{{/* The component that each gRPC service is sent to, where that is not "orthocast.anyServer". */}}
{{- define "orthocast.routes" -}}
{{- if .Values.split }}
{{- range $component, $services := include "orthocast.services" . | fromYaml }}
{{- range $services }}
{{ . }}: {{ $component }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
