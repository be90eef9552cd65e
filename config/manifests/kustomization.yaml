# What "make bundle" turns into the OLM bundle.
resources:
- clusterserviceversion.yaml
- ../default

# OLM makes no namespace for function pods.
components:
- ../single-namespace

patches:
# OLM makes and renews the certificate, and mounts it.
- target:
    labelSelector: app.kubernetes.io/component=certificate
  patch: |-
    $patch: delete
    kind: any
    metadata:
      name: any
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
            - name: CERT_DIR
              value: /tmp/k8s-webhook-server/serving-certs
            - name: CERT_SECRET
              $patch: delete
            volumeMounts:
            - mountPath: /var/run/porch/tls
              $patch: delete
          volumes:
          - name: serving-cert
            $patch: delete
- target:
    labelSelector: app.kubernetes.io/managed-by=kustomize
  patch: |-
    - op: remove
      path: /metadata/labels/app.kubernetes.io~1managed-by
