apiVersion: config.porch.kpt.dev/v1alpha2
kind: PackageVariantSet
metadata:
  name: web
spec:
  upstream:
    repo: blueprints
    package: web
    latest: true
  targets:
  - repositorySelector:
      matchLabels:
        tier: edge
    template:
      pipeline:
        mutators:
        - image: set-labels:v0.2
          configMapExprs:
          - key: site
            valueExpr: repository.name
