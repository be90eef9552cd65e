apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: porch-repository-admin
rules:
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - repositories
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - patch
  - delete
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - repositories/policy
  verbs:
  - update
  - delete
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
  - packagerevisionresources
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
