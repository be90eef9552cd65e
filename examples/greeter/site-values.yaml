apiVersion: v1
kind: ConfigMap
metadata:
  name: site-values
  annotations:
    config.kubernetes.io/local-config: "true"
    kpt.dev/config-injection: optional
data:
  # Each key is a value of the chart. A PackageVariant can replace them with those of a ConfigMap in the cluster.
  site: anywhere
