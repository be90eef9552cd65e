# The manager adds a NetworkPolicy before the first pod.
apiVersion: v1
kind: Namespace
metadata:
  name: porch-fn-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
