apiVersion: config.porch.kpt.dev/v1alpha1
kind: Repository
metadata:
  name: blueprints
  annotations:
    # Serves this repository's packages as v1alpha2 PackageRevisions.
    porch.kpt.dev/v1alpha2-migration: "true"
spec:
  description: Packages for teams to clone
  type: git
  git:
    repo: https://git.example.com/platform/blueprints.git
    branch: main
    createBranch: true
    secretRef:
      # A kubernetes.io/basic-auth Secret in this namespace.
      name: blueprints-auth
  sync:
    schedule: "*/10 * * * *"
