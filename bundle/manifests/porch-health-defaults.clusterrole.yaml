apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    config.porch.kpt.dev/aggregate-to-health: "true"
  name: porch-health-defaults
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - list
  - watch
- apiGroups:
  - kustomize.toolkit.fluxcd.io
  resources:
  - kustomizations
  verbs:
  - list
  - watch
- apiGroups:
  - argoproj.io
  resources:
  - applications
  verbs:
  - list
  - watch
- apiGroups:
  - configsync.gke.io
  resources:
  - rootsyncs
  - reposyncs
  verbs:
  - list
  - watch
- apiGroups:
  - kpt.dev
  resources:
  - resourcegroups
  verbs:
  - list
  - watch
