# Runs the pods as OpenShift would: under a UID that the image does not know.
resources:
- ../../../../config/default

patches:
- patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: porch-controllers
      namespace: porch-system
    spec:
      template:
        spec:
          securityContext:
            runAsUser: 1000690000
            runAsGroup: 0
