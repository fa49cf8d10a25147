{{- if .Values.dask.enabled }}
{{- if eq (include "orthocast.secret" (list . "dask")) (include "orthocast.secret" (list . "tls")) }}
{{- fail "dask.existingSecret needs an authority of its own: whatever it signs can run code on the workers." }}
{{- end }}
{{- range $role := list "scheduler" "worker" }}
{{- $this := list $ (print "dask-" $role) }}
{{- $isWorker := eq $role "worker" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "orthocast.metadata" $this | nindent 2 }}
spec:
  {{- if $isWorker }}
  replicas: {{ $.Values.dask.workers }}
  {{- else }}
  replicas: 1
  strategy: { type: Recreate } # two schedulers would split the workers between them
  {{- end }}
  selector:
    matchLabels:
      {{- include "orthocast.selector" $this | nindent 6 }}
  template:
    {{- include "orthocast.pod" $this | nindent 4 }}
      containers:
        - name: {{ $role }}
          {{- include "orthocast.container" $ | nindent 10 }}
          command: [python, -m, orthocast_services.cluster, {{ $role }}]
          {{- if $isWorker }}
          args: [--port=8788, --threads={{ $.Values.dask.threads }}]
          {{- else }}
          args: ["--listen=0.0.0.0:8786"]
          {{- end }}
          {{- include "orthocast.variables" $ | nindent 10 }}
            {{- include "orthocast.daskSettings" $ | nindent 12 }}
          ports:
            - { name: dask, containerPort: {{ ternary 8788 8786 $isWorker }} }
          readinessProbe:
            tcpSocket: { port: dask }
          resources: {{ get $.Values.dask (print $role "Resources") | toJson }}
      {{- include "orthocast.volumes" (list $ "dask" (ternary "s3" "" $isWorker)) | nindent 6 }}
{{- end }}
{{- end }}
