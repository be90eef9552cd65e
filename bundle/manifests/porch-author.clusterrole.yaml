apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
  name: porch-author
rules:
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - repositories
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - packagevariants
  - packagevariantsets
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisions
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisionresources
  verbs:
  - get
  - list
  - update
  - patch
- apiGroups:
  - porch.kpt.dev
  resources:
  - packages
  verbs:
  - get
  - list
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisionresources/log
  - packagerevisionresources/charts
  verbs:
  - get
