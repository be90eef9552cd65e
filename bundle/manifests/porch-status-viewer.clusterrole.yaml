apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
  name: porch-status-viewer
rules:
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - repositories
  - packagevariants
  - packagevariantsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisions
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - porch.kpt.dev
  resources:
  - packages
  verbs:
  - get
  - list
