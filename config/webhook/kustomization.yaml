resources:
- manifests.yaml

# controller-gen points every webhook at a stand-in Service.
patches:
- path: service_patch.yaml
- path: operator_patch.yaml
