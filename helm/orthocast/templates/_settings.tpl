{{/* The secret with the authority that signs the store's certificate, unless it is a public one. */}}
{{- define "orthocast.s3Authority" -}}
{{- if .Values.s3.endpoint }}{{ .Values.s3.caSecret }}
{{- else if .Values.tls.enabled }}{{ include "orthocast.secret" (list . "tls") }}
{{- end }}
{{- end }}

{{/* The servers' variables, but for the secret ones. */}}
{{- define "orthocast.settings" -}}
{{- $values := .Values -}}
LISTEN: 0.0.0.0:50051
HTTP_LISTEN: 0.0.0.0:8080
METRICS_LISTEN: 0.0.0.0:9464
{{- if $values.split }}
PEERS:
  {{- range include "orthocast.services" . | fromYaml | keys | sortAlpha }}
  {{ . }}: {{ include "orthocast.host" (list $ .) }}:50051
  {{- end }}
{{- end }}

STORE: s3://{{ $values.s3.bucket }}
CREATE_STORE: false
S3_REGION: {{ $values.s3.region | quote }}
{{- if $values.s3.endpoint }}
S3_ENDPOINT: {{ $values.s3.endpoint | quote }}
{{- else }}
S3_ENDPOINT: http{{ if $values.tls.enabled }}s{{ end }}://{{ include "orthocast.host" (list . "minio") }}:9000
{{- end }}
{{- if ne $values.s3.identity "keys" }}
{{- $_ := required "s3.identity needs s3.endpoint: the bundled MinIO takes only keys." $values.s3.endpoint }}
S3_IDENTITY: {{ $values.s3.identity }}
{{- end }}
{{- if eq $values.s3.identity "web-identity" }}
S3_STS_ENDPOINT: {{ required "web-identity needs s3.stsEndpoint." $values.s3.stsEndpoint | quote }}
{{- end }}
{{- if include "orthocast.s3Authority" . }}
S3_CA: /etc/orthocast/s3/ca.crt
{{- end }}
{{- with $values.s3.inputBuckets }}
INPUT_BUCKETS: {{ toJson . }}
{{- end }}

REQUIRE_KEYS: true
{{- range $name, $value := $values.auth.oidc }}
OIDC_{{ upper $name }}: {{ toJson $value }}
{{- end }}

{{- if $values.tls.enabled }}
TLS_CERT: /etc/orthocast/tls/tls.crt
TLS_KEY: /etc/orthocast/tls/tls.key
TLS_CA: /etc/orthocast/tls/ca.crt
{{- if $values.tls.mutual }}
TLS_CLIENT_CA: /etc/orthocast/tls/ca.crt
{{- end }}
{{- else }}
TRUSTED_NETWORK: true
{{- end }}
{{- end }}

{{- define "orthocast.adminKey" -}}
- name: ORTHOCAST_ADMIN_KEY
  valueFrom:
    secretKeyRef: { name: {{ include "orthocast.secret" (list . "auth") }}, key: admin-key }
{{- end }}

{{/* Takes (list $ "VARIABLE_OF_ACCESS_KEY" "VARIABLE_OF_SECRET_KEY"). */}}
{{- define "orthocast.s3Keys" -}}
{{- $secret := include "orthocast.secret" (list (first .) "s3") -}}
- name: {{ index . 1 }}
  valueFrom:
    secretKeyRef: { name: {{ $secret }}, key: access-key }
- name: {{ index . 2 }}
  valueFrom:
    secretKeyRef: { name: {{ $secret }}, key: secret-key }
{{- end }}

{{- define "orthocast.daskSettings" -}}
- { name: ORTHOCAST_DASK_SCHEDULER, value: "{{ include "orthocast.host" (list . "dask-scheduler") }}:8786" }
- { name: ORTHOCAST_DASK_TLS_CA, value: /etc/orthocast/dask/ca.crt }
- { name: ORTHOCAST_DASK_TLS_CERT, value: /etc/orthocast/dask/tls.crt }
- { name: ORTHOCAST_DASK_TLS_KEY, value: /etc/orthocast/dask/tls.key }
{{- end }}

{{/* Whoever holds Dask's certificate can run code on its workers, so only these servers do. */}}
{{- define "orthocast.daskClients" -}}
[all, trainer, matching]
{{- end }}
