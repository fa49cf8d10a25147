{{- /* Apart from gRPC's, because controllers take the protocol from the Ingress or the Service. */ -}}
{{- with .Values.httpIngress }}
{{- if .enabled }}
apiVersion: v1
kind: Service
metadata:
  {{- include "orthocast.metadata" (list $ "http") | nindent 2 }}
  {{- with .serviceAnnotations }}
  annotations: {{ toJson . }}
  {{- end }}
spec:
  selector:
    {{- include "orthocast.selector" (list $ ($.Values.split | ternary "prediction" "all")) | nindent 4 }}
  ports:
    - { name: http, port: 8080, appProtocol: {{ $.Values.tls.enabled | ternary "https" "http" }} }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "orthocast.metadata" (list $ "http") | nindent 2 }}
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
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "orthocast.nameOf" (list $ "http") }}
                port: { number: 8080 }
{{- end }}
{{- end }}
