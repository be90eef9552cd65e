# A Deployment like porch-controllers, which the Service does not select. Give it a name as ../one does.
resources:
- ../../manager

components:
- ../../certificate

labels:
- pairs:
    k8s-app: porch-shard
  includeSelectors: true
- pairs:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    app.kubernetes.io/managed-by: kustomize

# Everything else comes with config/default.
patches:
- target:
    kind: Namespace|Service|Role|RoleBinding|ClusterRole|ClusterRoleBinding
  patch: |-
    $patch: delete
    kind: any
    metadata:
      name: any
