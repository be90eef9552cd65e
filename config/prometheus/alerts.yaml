apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: porch
spec:
  groups:
  - name: porch
    rules:
    - alert: PorchDown
      expr: absent(leader_election_master_status{job="porch-metrics", name="porch-controllers"})
      for: 2m
      labels: {severity: critical}
      annotations:
        summary: No replica of porch-controllers answers. Until one does, no namespace in the cluster can be deleted.
    - alert: PorchNoLeader
      expr: max by (name) (leader_election_master_status{job="porch-metrics"}) == 0
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: Nobody holds the lease {{ $labels.name }}, so its repositories are not reconciled.
    - alert: PorchAPIErrors
      expr: |
        sum(rate(apiserver_request_total{job="porch-metrics", resource!="", code=~"5.."}[5m]))
          / sum(rate(apiserver_request_total{job="porch-metrics", resource!=""}[5m])) > 0.05
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: More than 5% of the requests to the aggregated API fail.
    - alert: PorchRepositoryFailing
      expr: sum(porch_repositories{reason=~"Error|NotWritable"}) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} Repositories cannot sync or be written. Their Ready condition says why."
    - alert: PorchRepositoryUnclaimed
      expr: max(porch_registered_repositories) - sum(porch_repositories) > 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} Repositories are labelled for a shard that is not running."
    - alert: PorchRevisionsStuck
      expr: sum(porch_package_revisions{reason=~"Pending|TransientRetry"}) > 0
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} PackageRevisions are waiting for Git or for a render."
    - alert: PorchRolloutFailed
      expr: sum(porch_rollouts{phase=~"Failed|RollingBack|RolledBack"}) > 0
      for: 1m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} rollouts have failed or were rolled back. Their RolledOut condition names the site."
    - alert: PorchPushesFailing
      expr: |
        sum(rate(porch_git_duration_seconds_count{operation="push", outcome!~"success|conflict"}[10m]))
          / sum(rate(porch_git_duration_seconds_count{operation="push"}[10m])) > 0.25
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: More than a quarter of the pushes to Git fail.
    - alert: PorchCertificateExpiring
      expr: min(porch_certificate_expiry_timestamp_seconds) - time() < 12 * 3600
      for: 10m
      labels: {severity: critical}
      annotations:
        summary: The serving certificate runs out within 12 hours, and has not been renewed.
