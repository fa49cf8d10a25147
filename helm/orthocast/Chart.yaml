apiVersion: v2
name: orthocast
description: Predict the human effect of each gene from an animal expression experiment, over gRPC.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
