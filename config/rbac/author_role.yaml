# Creates, edits, proposes and deletes revisions and variants. It can also publish,
# unless the Repository sets spec.approval.requirePermission.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-author
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories]
  verbs: [get, list, watch]
- apiGroups: [config.porch.kpt.dev]
  resources: [packagevariants, packagevariantsets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources]
  verbs: [get, list, update, patch]
- apiGroups: [porch.kpt.dev]
  resources: [packages]
  verbs: [get, list]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources/log, packagerevisionresources/charts]
  verbs: [get]
