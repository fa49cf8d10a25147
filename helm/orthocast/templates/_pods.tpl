{{/* The metadata and spec of every pod, up to its containers. */}}
{{- define "orthocast.pod" -}}
{{- $ := first . -}}
metadata:
  labels:
    {{- include "orthocast.selector" . | nindent 4 }}
  {{- $annotations := deepCopy $.Values.podAnnotations }}
  {{- if ne (last .) "minio" }}
  {{- $_ := set $annotations "checksum/settings" (include (print $.Template.BasePath "/configmap.yaml") $ | sha256sum) }}
  {{- end }}
  annotations: {{ toJson $annotations }}
spec:
  {{- include "orthocast.podSpec" $ | nindent 2 }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "orthocast.selector" . | nindent 10 }}
{{- end }}

{{- define "orthocast.podSpec" -}}
automountServiceAccountToken: false
enableServiceLinks: false # they would be ORTHOCAST_ variables
securityContext: {{ toJson .Values.podSecurityContext }}
{{- with include "orthocast.serviceAccount" . }}
serviceAccountName: {{ quote . }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets: {{ toJson . }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector: {{ toJson . }}
{{- end }}
{{- with .Values.tolerations }}
tolerations: {{ toJson . }}
{{- end }}
{{- end }}

{{- define "orthocast.container" -}}
image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext: {{ toJson .Values.securityContext }}
{{- end }}

{{/* A container's variables, up to its own under `env`. */}}
{{- define "orthocast.variables" -}}
envFrom:
  - configMapRef: { name: {{ include "orthocast.nameOf" (list . "settings") }} }
  {{- range .Values.extraEnvFrom }}
  - {{ toJson . }}
  {{- end }}
env:
  {{- range .Values.extraEnv }}
  - {{ toJson . }}
  {{- end }}
{{- end }}

{{/*
The last container's mounts, and the pod's volumes. Takes (list $ "tls" "s3" "dask"), or fewer;
each that is in use appears under /etc/orthocast.
*/}}
{{- define "orthocast.volumes" -}}
{{- $ := first . -}}
{{- $all := dict -}}
{{- if $.Values.tls.enabled -}}
{{- $_ := set $all "tls" (dict "secretName" (include "orthocast.secret" (list $ "tls"))) -}}
{{- end -}}
{{- with include "orthocast.s3Authority" $ -}}
{{- $_ := set $all "s3" (dict "secretName" . "items" (list (dict "key" "ca.crt" "path" "ca.crt"))) -}}
{{- end -}}
{{- if $.Values.dask.enabled -}}
{{- $_ := set $all "dask" (dict "secretName" (include "orthocast.secret" (list $ "dask"))) -}}
{{- end -}}
{{- $wanted := rest . -}}
{{- "    volumeMounts:" }}
      - { name: tmp, mountPath: /tmp }
      {{- range $wanted }}{{ if hasKey $all . }}
      - { name: {{ . }}, mountPath: /etc/orthocast/{{ . }}, readOnly: true }
      {{- end }}{{ end }}
      {{- range $.Values.extraVolumeMounts }}
      - {{ toJson . }}
      {{- end }}
volumes:
  - { name: tmp, emptyDir: {} }
  {{- range $.Values.extraVolumes }}
  - {{ toJson . }}
  {{- end }}
  {{- range $wanted }}{{ if hasKey $all . }}
  - { name: {{ . }}, secret: {{ get $all . | toJson }} }
  {{- end }}{{ end }}
{{- end }}
