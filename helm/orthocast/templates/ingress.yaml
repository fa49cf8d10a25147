{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "orthocast.metadata" (list $ "all") | nindent 2 }}
  {{- with .annotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecret }} }
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          {{- /*
          Controllers differ. Some refuse a dot in a Prefix path. AWS's tries every Prefix path first,
          then the others in this order, and takes those literally unless they end in a star.
          */}}
          {{- $routes := include "orthocast.routes" $ | fromYaml }}
          {{- range $service := append (keys $routes | sortAlpha) "" }}
          {{- range $star := $.Values.split | ternary (list "" "*") (list "") }}
          - path: /{{ with $service }}{{ . }}/{{ end }}{{ $star }}
            pathType: {{ $.Values.split | ternary "ImplementationSpecific" "Prefix" }}
            backend:
              service:
                name: {{ include "orthocast.nameOf" (list $ (get $routes $service | default (include "orthocast.anyServer" $))) }}
                port: { number: 50051 }
          {{- end }}
          {{- end }}
{{- end }}
{{- end }}
