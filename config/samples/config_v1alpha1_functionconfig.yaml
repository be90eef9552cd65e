# Runs the catalog's own set-labels:v0.2.2 in a pod, in place of the builtin.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: set-labels
  namespace: porch-fn-system
spec:
  image: set-labels
  podExecutor:
    tags: [v0.2.2]
    timeToLive: 10m
