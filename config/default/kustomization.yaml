# Each manifest names its own namespace: one RoleBinding has to stay in kube-system.
resources:
- ../crd
- ../rbac
- ../manager
- ../apiservice
- ../admission

labels:
- pairs:
    app.kubernetes.io/name: porch
    app.kubernetes.io/managed-by: kustomize
