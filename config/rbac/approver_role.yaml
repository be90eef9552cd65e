# Publishes and rejects revisions, and carries out proposed deletions. It cannot write packagerevisionresources,
# and for that reason the rulebook refuses it the deletion of a draft.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-approver
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories, packagevariants, packagevariantsets]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch, update, patch, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions/approval]
  verbs: [get, update, patch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources, packages]
  verbs: [get, list]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources/log, packagerevisionresources/charts]
  verbs: [get]
- apiGroups: ["", events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
