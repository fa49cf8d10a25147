{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata := include "orthocast.metadata" (list . "all") | fromYaml }}
  {{- $_ := set $metadata "name" (include "orthocast.serviceAccount" .) }}
  {{- $_ := set $metadata "annotations" .Values.serviceAccount.annotations }}
  {{- toYaml $metadata | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
