apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: porch-controllers
  namespace: porch-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      k8s-app: porch-controllers
