{{- /* Whatever has no existing secret is made at random once, and kept by upgrades. */ -}}
{{- $wanted := dict "auth" .Values.auth.adminKey "s3" (eq .Values.s3.identity "keys") "tls" .Values.tls.enabled "dask" .Values.dask.enabled }}
{{- range $purpose, $needed := $wanted }}
{{- if and $needed (not (get $.Values $purpose).existingSecret) }}
{{- $name := include "orthocast.nameOf" (list $ $purpose) }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "orthocast.metadata" (list $ $purpose) | nindent 2 }}
data:
  {{- with (lookup "v1" "Secret" $.Release.Namespace $name).data }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- if eq $purpose "auth" }}
  admin-key: {{ randAlphaNum 48 | b64enc }}
  {{- else if eq $purpose "s3" }}
  access-key: {{ randAlphaNum 20 | b64enc }}
  secret-key: {{ randAlphaNum 40 | b64enc }}
  {{- else }}
  {{- /* Every name that any values could need, and localhost for port forwarding. */}}
  {{- $hosts := list "localhost" }}
  {{- range concat (include "orthocast.services" $ | fromYaml | keys | sortAlpha) (list "all" "minio" "dask-scheduler") }}
  {{- $hosts = concat $hosts (list (include "orthocast.nameOf" (list $ .)) (include "orthocast.host" (list $ .))) }}
  {{- end }}
  {{- $authority := genCAWithKey (print $name "-ca") 3650 (genPrivateKey "ecdsa") }}
  {{- $leaf := genSignedCertWithKey $name (list "127.0.0.1") $hosts 3650 $authority (genPrivateKey "ecdsa") }}
  ca.crt: {{ $authority.Cert | b64enc }}
  tls.crt: {{ $leaf.Cert | b64enc }}
  tls.key: {{ $leaf.Key | b64enc }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
