{{- define "orthocast.components" -}}
podSelector:
  matchLabels:
    {{- include "orthocast.release" (first .) | nindent 4 }}
  matchExpressions:
    - { key: app.kubernetes.io/component, operator: In, values: {{ last . | toJson }} }
{{- end }}

{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- /* All names, so that old and new pods are both covered while `split` changes. */}}
{{- $servers := append (include "orthocast.services" $ | fromYaml | keys | sortAlpha) "all" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "orthocast.metadata" (list $ "servers") | nindent 2 }}
spec:
  {{- include "orthocast.components" (list $ $servers) | nindent 2 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [port: 50051, port: 8080]
      from:
        - {{ include "orthocast.components" (list $ (append $servers "test")) | fromYaml | toJson }}
        {{- range .clients }}
        - {{ toJson . }}
        {{- end }}
        {{- if or $.Values.ingress.enabled $.Values.httpIngress.enabled $.Values.grpcRoute.enabled }}
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ required "Set networkPolicy.gatewayNamespace, or the gateway cannot reach the services." .gatewayNamespace | quote }}
        {{- end }}
    {{- if or $.Values.monitoring.serviceMonitor .prometheusNamespace }}
    - ports: [port: 9464]
      from:
        - namespaceSelector:
            matchLabels:
              kubernetes.io/metadata.name: {{ required "Set networkPolicy.prometheusNamespace, or Prometheus cannot reach the services." .prometheusNamespace | quote }}
    {{- end }}
{{- $inner := dict }}
{{- if not $.Values.s3.endpoint }}
{{- $_ := set $inner "minio" (dict "pods" (list "minio") "from" (concat $servers (list "dask-worker" "init"))) }}
{{- end }}
{{- if $.Values.dask.enabled }}
{{- $dask := list "dask-scheduler" "dask-worker" }}
{{- $_ := set $inner "dask" (dict "pods" $dask "from" (concat (include "orthocast.daskClients" $ | fromYamlArray) $dask)) }}
{{- end }}
{{- range $name, $policy := $inner }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "orthocast.metadata" (list $ $name) | nindent 2 }}
spec:
  {{- include "orthocast.components" (list $ $policy.pods) | nindent 2 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - {{ include "orthocast.components" (list $ $policy.from) | fromYaml | toJson }}
{{- end }}
{{- end }}
{{- end }}
