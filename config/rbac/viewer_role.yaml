# Reads repositories, revisions and their files, and variants.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-viewer
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories, packagevariants, packagevariantsets]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources, packages]
  verbs: [get, list]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources/log, packagerevisionresources/charts]
  verbs: [get]
---
# The same without the files, which may hold Secrets: Kubernetes' view leaves those out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-status-viewer
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories, packagevariants, packagevariantsets]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packages]
  verbs: [get, list]
