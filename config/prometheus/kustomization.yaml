# Install this beside config/default. It needs the Prometheus Operator's CRDs.
namespace: porch-system

resources:
- monitor.yaml
- alerts.yaml

configMapGenerator:
- name: porch-dashboard
  files:
  - porch.json=dashboard.json
  options:
    disableNameSuffixHash: true
    # Grafana's sidecar loads dashboards by this label.
    labels:
      grafana_dashboard: "1"

labels:
- pairs:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
    app.kubernetes.io/managed-by: kustomize
