apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: mpackagerevision.porch.kpt.dev
  clientConfig:
    service: {namespace: porch-system, name: api, port: 8443}
- name: mvariants.porch.kpt.dev
  clientConfig:
    service: {namespace: porch-system, name: api, port: 8443}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- name: vpackagerevision.porch.kpt.dev
  clientConfig:
    service: {namespace: porch-system, name: api, port: 8443}
- name: vrepository.porch.kpt.dev
  clientConfig:
    service: {namespace: porch-system, name: api, port: 8443}
