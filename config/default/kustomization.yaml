resources:
- ../crd
- ../rbac
- ../manager
- ../apiservice
- ../admission
- ../functions

components:
- ../certificate

# hack/uninstall.sh finds everything by part-of.
labels:
- pairs:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    app.kubernetes.io/managed-by: kustomize
