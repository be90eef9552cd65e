apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: porch-approver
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
  - update
  - patch
  - delete
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisions/approval
  verbs:
  - get
  - update
  - patch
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
- apiGroups:
  - ""
  - events.k8s.io
  resources:
  - events
  verbs:
  - get
  - list
  - watch
