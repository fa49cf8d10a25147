# A company's policies: user ids that OpenShift assigns, a service account, an egress proxy and a
# private authority.
podSecurityContext: { runAsUser: null, runAsGroup: null, fsGroup: null }
serviceAccount:
  create: true
  annotations: { example.org/owner: platform }
extraEnv:
  - { name: HTTPS_PROXY, value: "http://proxy.example.org:3128" }
  - { name: NO_PROXY, value: .svc } # the services call each other directly
  - { name: SSL_CERT_FILE, value: /etc/company/ca-bundle.crt }
extraVolumes:
  - { name: company, configMap: { name: trusted-authorities } }
extraVolumeMounts:
  - { name: company, mountPath: /etc/company, readOnly: true }
