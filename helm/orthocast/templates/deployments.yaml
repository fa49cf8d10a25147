{{- range $component, $server := include "orthocast.servers" . | fromYaml }}
{{- $this := list $ $component }}
{{- $dask := and $.Values.dask.enabled (has $component (include "orthocast.daskClients" $ | fromYamlArray)) }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "orthocast.metadata" $this | nindent 2 }}
spec:
  {{- if not $server.autoscaling.enabled }}
  replicas: {{ $server.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels:
      {{- include "orthocast.selector" $this | nindent 6 }}
  template:
    {{- include "orthocast.pod" $this | nindent 4 }}
      # The pause below, and ORTHOCAST_SHUTDOWN_SECONDS for an operation and again for calls.
      terminationGracePeriodSeconds: {{ $.Values.settings.SHUTDOWN_SECONDS | default 25 | int | mul 2 | add 10 }}
      containers:
        - name: server
          {{- include "orthocast.container" $ | nindent 10 }}
          command: [orthocast-server{{ if $.Values.split }}, {{ $component }}{{ end }}]
          {{- include "orthocast.variables" $ | nindent 10 }}
            {{- if and (not $.Values.settings.MEMORY_BYTES) (dig "resources" "limits" "memory" "" $server) }}
            # A sandboxed runtime may hide the limit from the process.
            - name: ORTHOCAST_MEMORY_BYTES
              valueFrom:
                resourceFieldRef: { resource: limits.memory, divisor: "1" }
            {{- end }}
            {{- if eq $.Values.s3.identity "keys" }}
            {{- include "orthocast.s3Keys" (list $ "ORTHOCAST_S3_ACCESS_KEY" "ORTHOCAST_S3_SECRET_KEY") | nindent 12 }}
            {{- end }}
            {{- if $.Values.auth.adminKey }}
            {{- include "orthocast.adminKey" $ | nindent 12 }}
            {{- end }}
            {{- if $dask }}
            {{- include "orthocast.daskSettings" $ | nindent 12 }}
            {{- end }}
          ports:
            - { name: grpc, containerPort: 50051 }
            - { name: http, containerPort: 8080 }
            - { name: metrics, containerPort: 9464 }
          # Liveness ignores the store, so that losing it restarts nothing.
          startupProbe:
            httpGet: { path: /livez, port: metrics }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /livez, port: metrics }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: metrics }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            preStop: { sleep: { seconds: 5 } } # until gateways and DNS have dropped this pod
          resources: {{ toJson $server.resources }}
      {{- include "orthocast.volumes" (list $ "tls" "s3" (ternary "dask" "" $dask)) | nindent 6 }}
{{- end }}
