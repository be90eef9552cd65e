# The aggregated server reads the certificates by which it knows kube-apiserver.
# The usual RoleBinding in kube-system would not survive kustomize's namespace field.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-auth-reader
rules:
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [extension-apiserver-authentication]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: porch-auth-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: porch-auth-reader
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
