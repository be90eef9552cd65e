# The webhooks let the operator's own writes pass, so these conditions only save the calls. The operator is the
# ServiceAccount of that name, in whichever namespace, that may write the status of every revision in the cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: mutating-webhook-configuration
webhooks:
- name: mpackagerevision.porch.kpt.dev
  matchConditions:
  - name: from-a-user-or-changes-the-spec
    expression: >-
      request.operation != 'UPDATE' || object.spec != oldObject.spec ||
      !has(request.options.fieldManager) || request.options.fieldManager != 'porch-controllers' ||
      !request.userInfo.username.matches('^system:serviceaccount:[^:]+:porch-controllers$') ||
      !authorizer.group('porch.kpt.dev').resource('packagerevisions').subresource('status').check('update').allowed()
# A write that changes neither the spec nor the stamp, such as a finalizer's, passes while the manager is down.
- name: mvariants.porch.kpt.dev
  matchConditions:
  - name: changes-the-spec-or-the-stamp
    expression: >-
      request.operation != 'UPDATE' || object.?spec != oldObject.?spec ||
      object.metadata.?annotations[?'config.porch.kpt.dev/edited-by'] !=
      oldObject.metadata.?annotations[?'config.porch.kpt.dev/edited-by']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: validating-webhook-configuration
webhooks:
- name: vpackagerevision.porch.kpt.dev
  matchConditions:
  - name: from-a-user
    expression: >-
      !has(request.options.fieldManager) || request.options.fieldManager != 'porch-controllers' ||
      !request.userInfo.username.matches('^system:serviceaccount:[^:]+:porch-controllers$') ||
      !authorizer.group('porch.kpt.dev').resource('packagerevisions').subresource('status').check('update').allowed()
