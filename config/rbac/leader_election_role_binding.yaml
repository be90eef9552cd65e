apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-leader-election
  namespace: porch-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-leader-election
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
