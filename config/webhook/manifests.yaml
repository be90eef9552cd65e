---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-porch-kpt-dev-v1alpha2-packagerevision
  failurePolicy: Fail
  name: mpackagerevision.porch.kpt.dev
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - porch.kpt.dev
    apiVersions:
    - v1alpha2
    operations:
    - CREATE
    - UPDATE
    resources:
    - packagerevisions
  sideEffects: None
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /mutate-config-porch-kpt-dev-variants
  failurePolicy: Fail
  name: mvariants.porch.kpt.dev
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - config.porch.kpt.dev
    apiVersions:
    - v1alpha1
    - v1alpha2
    operations:
    - CREATE
    - UPDATE
    resources:
    - packagevariants
    - packagevariantsets
  sideEffects: None
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-porch-kpt-dev-v1alpha2-packagerevision
  failurePolicy: Fail
  name: vpackagerevision.porch.kpt.dev
  rules:
  - apiGroups:
    - porch.kpt.dev
    apiVersions:
    - v1alpha2
    operations:
    - CREATE
    - UPDATE
    - DELETE
    resources:
    - packagerevisions
  sideEffects: NoneOnDryRun
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: webhook-service
      namespace: system
      path: /validate-config-porch-kpt-dev-v1alpha1-repository
  failurePolicy: Fail
  name: vrepository.porch.kpt.dev
  rules:
  - apiGroups:
    - config.porch.kpt.dev
    apiVersions:
    - v1alpha1
    operations:
    - CREATE
    - UPDATE
    - DELETE
    resources:
    - repositories
  sideEffects: None
