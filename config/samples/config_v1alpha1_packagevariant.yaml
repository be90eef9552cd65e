apiVersion: config.porch.kpt.dev/v1alpha1
kind: PackageVariant
metadata:
  name: shop
spec:
  upstream:
    repo: blueprints
    package: web
    latest: true
  downstream:
    repo: deployments
    package: shop
  pipeline:
    mutators:
    - image: set-labels:v0.2
      configMap:
        team: shop
