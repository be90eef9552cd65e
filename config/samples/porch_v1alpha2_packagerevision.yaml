apiVersion: porch.kpt.dev/v1alpha2
kind: PackageRevision
metadata:
  name: blueprints.web.first
spec:
  repository: blueprints
  packageName: web
  workspaceName: first
  lifecycle: Draft
  source:
    init:
      description: A web server with a Service in front of it
      keywords: [web]
