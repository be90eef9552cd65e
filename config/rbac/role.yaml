---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-controllers
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - admissionregistration.k8s.io
  resources:
  - mutatingwebhookconfigurations
  - validatingadmissionpolicies
  - validatingadmissionpolicybindings
  - validatingwebhookconfigurations
  verbs:
  - list
  - watch
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - packagerevisions.porch.kpt.dev
  - repositories.config.porch.kpt.dev
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - packagerevs.config.porch.kpt.dev
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - apiextensions.k8s.io
  resourceNames:
  - packagevariants.config.porch.kpt.dev
  - packagevariantsets.config.porch.kpt.dev
  resources:
  - customresourcedefinitions
  verbs:
  - get
- apiGroups:
  - authorization.k8s.io
  resources:
  - subjectaccessreviews
  verbs:
  - create
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - functionconfigs
  - repositories
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - functionconfigs/status
  - packagevariants/status
  - packagevariantsets/finalizers
  - packagevariantsets/status
  - repositories/finalizers
  - repositories/status
  verbs:
  - update
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - packagerevs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - packagevariants
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - packagevariantsets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisionresources
  - packagerevisions/status
  verbs:
  - update
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisions
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - porch.kpt.dev
  resources:
  - packagerevisions/approval
  verbs:
  - patch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - porch-health
  - porch-injection
  resources:
  - clusterroles
  verbs:
  - get
