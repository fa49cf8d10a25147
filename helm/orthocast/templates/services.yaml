{{- /*
All are headless. Through a cluster IP, one gRPC connection would take every call to one pod. This
way clients and gateways see each ready pod, and spread their calls.
*/ -}}
{{- $ports := dict }}
{{- range include "orthocast.servers" . | fromYaml | keys }}
{{- $_ := set $ports . (dict "grpc" 50051 "http" 8080 "metrics" 9464) }}
{{- end }}
{{- if not .Values.s3.endpoint }}{{ $_ := set $ports "minio" (dict "s3" 9000) }}{{ end }}
{{- if .Values.dask.enabled }}{{ $_ := set $ports "dask-scheduler" (dict "dask" 8786) }}{{ end }}
{{- range $component, $named := $ports }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "orthocast.metadata" (list $ $component) | nindent 2 }}
  {{- if and $named.grpc $.Values.ingress.serviceAnnotations }}
  annotations: {{ toJson $.Values.ingress.serviceAnnotations }}
  {{- end }}
spec:
  clusterIP: None
  selector:
    {{- include "orthocast.selector" (list $ $component) | nindent 4 }}
  ports:
    {{- range $name, $port := $named }}
    - name: {{ $name }}
      port: {{ $port }}
      {{- if eq $name "grpc" }}
      appProtocol: {{ $.Values.tls.enabled | ternary "https" "kubernetes.io/h2c" }}
      {{- else if eq $name "http" }}
      appProtocol: {{ $.Values.tls.enabled | ternary "https" "http" }}
      {{- end }}
    {{- end }}
{{- end }}
