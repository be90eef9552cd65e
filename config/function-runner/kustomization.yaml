# The default install, with binaries and pods run by a function runner.
resources:
- ../default
- runner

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
          containers:
          - name: manager
            env:
            - name: FUNCTION_RUNNER_ADDRESS
              value: function-runner:9445
