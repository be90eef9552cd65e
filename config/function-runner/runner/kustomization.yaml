resources:
- rbac.yaml
- runner.yaml

labels:
- pairs:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    app.kubernetes.io/managed-by: kustomize
