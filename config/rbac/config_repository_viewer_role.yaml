# This rule is not used by the project porch itself.
# It is provided to allow the cluster admin to help manage permissions for users.
#
# Grants read-only access to config.porch.kpt.dev resources.
# This role is intended for users who need visibility into these resources
# without permissions to modify them. It is ideal for monitoring purposes and limited-access viewing.

apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/managed-by: kustomize
  name: config-repository-viewer-role
rules:
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - repositories
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - config.porch.kpt.dev
  resources:
  - repositories/status
  verbs:
  - get
