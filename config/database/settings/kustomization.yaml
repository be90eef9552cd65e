# Gives every manager the DB_* variables, from the ConfigMap and the Secret that upstream Porch uses too.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
- target:
    kind: Deployment
    name: porch-controllers.*
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: any
    spec:
      template:
        spec:
          containers:
          - name: manager
            env:
            - name: CACHE_TYPE
              value: DB
            envFrom:
            - configMapRef:
                name: porch-db-config
            - secretRef:
                name: porch-db-secret
