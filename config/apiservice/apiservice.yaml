apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.porch.kpt.dev
spec:
  group: porch.kpt.dev
  version: v1alpha1
  groupPriorityMinimum: 1000
  # Below a CRD's 100, so that v1alpha2 is the preferred version: the one that
  # kubectl picks and the garbage collector watches.
  versionPriority: 15
  service:
    namespace: porch-system
    name: api
    port: 443
