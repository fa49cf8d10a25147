{{- if not .Values.s3.endpoint }}
{{- $this := list . "minio" }}
{{- $scheme := .Values.tls.enabled | ternary "HTTPS" "HTTP" }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "orthocast.metadata" $this | nindent 2 }}
spec:
  replicas: 1
  serviceName: {{ include "orthocast.nameOf" $this }}
  selector:
    matchLabels:
      {{- include "orthocast.selector" $this | nindent 6 }}
  template:
    {{- include "orthocast.pod" $this | nindent 4 }}
      containers:
        - name: minio
          image: {{ .Values.minio.image | quote }}
          securityContext: {{ toJson .Values.securityContext }}
          args: [server, /data, "--address=0.0.0.0:9000", --certs-dir=/tmp/certs, --quiet]
          env:
            {{- include "orthocast.s3Keys" (list . "MINIO_ROOT_USER" "MINIO_ROOT_PASSWORD") | nindent 12 }}
            - { name: MINIO_BROWSER, value: "off" }
            - { name: MINIO_UPDATE, value: "off" }
            - { name: MINIO_CALLHOME_ENABLE, value: "off" }
          ports:
            - { name: s3, containerPort: 9000 }
          livenessProbe:
            httpGet: { path: /minio/health/live, port: s3, scheme: {{ $scheme }} }
            timeoutSeconds: 10
            failureThreshold: 12
          readinessProbe:
            httpGet: { path: /minio/health/cluster, port: s3, scheme: {{ $scheme }} }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.minio.resources }}
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- if .Values.tls.enabled }}
            - { name: tls, mountPath: /tmp/certs, readOnly: true }
            {{- end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        {{- if .Values.tls.enabled }}
        - name: tls
          secret:
            secretName: {{ include "orthocast.secret" (list . "tls") }}
            items:
              - { key: tls.crt, path: public.crt }
              - { key: tls.key, path: private.key }
              - { key: ca.crt, path: CAs/ca.crt } # else MinIO would have to make this folder
        {{- end }}
  volumeClaimTemplates: # the claim outlives the release
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.minio.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.minio.size | quote }} }
{{- end }}
