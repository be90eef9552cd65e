# Registers repositories, and sets or lifts their approval policy.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-repository-admin
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories]
  verbs: [get, list, watch, create, update, patch, delete]
# The webhook asks for this before a policy is weakened, or its Repository deleted.
- apiGroups: [config.porch.kpt.dev]
  resources: [repositories/policy]
  verbs: [update, delete]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisions]
  verbs: [get, list, watch]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources, packages]
  verbs: [get, list]
- apiGroups: [porch.kpt.dev]
  resources: [packagerevisionresources/log, packagerevisionresources/charts]
  verbs: [get]
