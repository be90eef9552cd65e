# Adds the health script to Argo CD's settings, and leaves the others as they are:
#
#   kubectl apply --server-side --field-manager porch-health -k config/argocd
#
# A client-side apply would remove the others.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: argocd
generatorOptions:
  disableNameSuffixHash: true
configMapGenerator:
- name: argocd-cm
  files:
  - resource.customizations.health.porch.kpt.dev_PackageRevision=health.lua
  - resource.customizations.health.config.porch.kpt.dev_Repository=health.lua
  - resource.customizations.health.config.porch.kpt.dev_PackageVariant=health.lua
  - resource.customizations.health.config.porch.kpt.dev_PackageVariantSet=health.lua
  - resource.customizations.health.config.porch.kpt.dev_FunctionConfig=health.lua
