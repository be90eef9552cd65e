apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: porch-certificate
  namespace: porch-system
  labels:
    app.kubernetes.io/component: certificate
rules:
# Kubernetes cannot limit create to a name.
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [porch-serving-cert]
  verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: porch-certificate
  namespace: porch-system
  labels:
    app.kubernetes.io/component: certificate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: porch-certificate
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: porch-ca-bundles
  labels:
    app.kubernetes.io/component: certificate
rules:
- apiGroups: [apiregistration.k8s.io]
  resources: [apiservices]
  resourceNames: [v1alpha1.porch.kpt.dev]
  verbs: [get, patch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [packagerevision-mutating-webhook-configuration]
  verbs: [get, patch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [packagerevision-validating-webhook-configuration, repository-validating-webhook-configuration]
  verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: porch-ca-bundles
  labels:
    app.kubernetes.io/component: certificate
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: porch-ca-bundles
subjects:
- kind: ServiceAccount
  name: porch-controllers
  namespace: porch-system
