apiVersion: v1
kind: ServiceAccount
metadata:
  name: porch-function-runner
  namespace: porch-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: porch-function-configs
  namespace: porch-fn-system
rules:
- apiGroups: [config.porch.kpt.dev]
  resources: [functionconfigs]
  verbs: [get, list, watch]
- apiGroups: [config.porch.kpt.dev]
  resources: [functionconfigs/status]
  verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-function-runner-configs
  namespace: porch-fn-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-function-configs
subjects:
- kind: ServiceAccount
  name: porch-function-runner
  namespace: porch-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-function-runner-pods
  namespace: porch-fn-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-function-pods
subjects:
- kind: ServiceAccount
  name: porch-function-runner
  namespace: porch-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-function-runner-image
  namespace: porch-system
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-own-image
subjects:
- kind: ServiceAccount
  name: porch-function-runner
  namespace: porch-system
