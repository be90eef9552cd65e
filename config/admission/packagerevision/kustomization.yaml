namePrefix: packagerevision-

resources:
- ../../webhook

patches:
- patch: |-
    apiVersion: admissionregistration.k8s.io/v1
    kind: ValidatingWebhookConfiguration
    metadata:
      name: validating-webhook-configuration
    webhooks:
    - name: vrepository.porch.kpt.dev
      $patch: delete
