# Runs function pods in the operator's own namespace: for OLM, and for an overlay that sets "namespace:".
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
- patch: |-
    $patch: delete
    apiVersion: v1
    kind: Namespace
    metadata:
      name: porch-fn-system
- target:
    namespace: porch-fn-system
  patch: |-
    - op: replace
      path: /metadata/namespace
      value: porch-system
- target:
    kind: Deployment
  patch: |-
    - op: add
      path: /spec/template/spec/containers/0/env/-
      value:
        name: FUNCTION_POD_NAMESPACE
        valueFrom:
          fieldRef:
            fieldPath: metadata.namespace
