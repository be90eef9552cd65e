apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/managed-by: kustomize
  name: repository-sample
spec:
  # TODO(user): Add fields here
