# Lets the manager keep its own serving certificate. Under OLM, which has one for it, this is left out.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources:
- rbac.yaml

patches:
- path: manager_patch.yaml
