# What PackageVariants may inject and PackageVariantSets may select. To add a kind, create a
# ClusterRole with the label below. Whoever may write a variant can then read that kind in its namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-injection
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      config.porch.kpt.dev/aggregate-to-injection: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-injection-defaults
  labels:
    config.porch.kpt.dev/aggregate-to-injection: "true"
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: porch-injection
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: porch-injection
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
