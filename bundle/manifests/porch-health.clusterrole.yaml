aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      config.porch.kpt.dev/aggregate-to-health: "true"
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: porch-health
