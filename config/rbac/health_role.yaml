# The kinds in which GitOps agents may report health. To add one, create a ClusterRole with the label below.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-health
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      config.porch.kpt.dev/aggregate-to-health: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-health-defaults
  labels:
    config.porch.kpt.dev/aggregate-to-health: "true"
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
- apiGroups: [kustomize.toolkit.fluxcd.io]
  resources: [kustomizations]
  verbs: [list, watch]
- apiGroups: [argoproj.io]
  resources: [applications]
  verbs: [list, watch]
- apiGroups: [configsync.gke.io]
  resources: [rootsyncs, reposyncs]
  verbs: [list, watch]
- apiGroups: [kpt.dev]
  resources: [resourcegroups]
  verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: porch-health
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: porch-health
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
