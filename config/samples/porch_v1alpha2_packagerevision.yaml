apiVersion: porch.kpt.dev/v1alpha2
kind: PackageRevision
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/managed-by: kustomize
  name: packagerevision-sample
spec:
  # TODO(user): Add fields here
