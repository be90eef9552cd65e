apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: porch-controllers
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      k8s-app: porch-controllers
  unhealthyPodEvictionPolicy: AlwaysAllow
