# Registers repositories and sets their approval policy. A Repository can use
# any Secret in its namespace, so grant this as you would access to those.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-repository-admin
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources, packages]
  verbs: [get, list]
