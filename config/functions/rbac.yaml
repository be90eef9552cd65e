apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: porch-function-pods
  namespace: porch-fn-system
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [create, delete, list, patch, watch]
- apiGroups: [""]
  resources: [podtemplates]
  resourceNames: [base-pod-template]
  verbs: [get]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [create]
# Kubernetes cannot limit create to a name.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [porch-function-key]
  verbs: [get]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [auth-secret]
  verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-function-pods
  namespace: porch-fn-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-function-pods
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
---
# The manager's own image supplies a pod's wrapper.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: porch-own-image
  namespace: porch-system
rules:
- apiGroups: [""]
  resources: [pods]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-own-image
  namespace: porch-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-own-image
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
