apiVersion: v1
kind: ConfigMap
metadata:
  name: kptfile.kpt.dev
  annotations:
    config.kubernetes.io/local-config: "true"
data:
  # A clone in a deployment repository gets its own name here, and set-namespace makes that the namespace.
  name: example
