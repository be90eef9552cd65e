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
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#the-manager-is-down
    - alert: PorchNoLeader
      expr: max by (name) (leader_election_master_status{job="porch-metrics"}) == 0
      for: 5m
      labels: {severity: critical}
      annotations:
        summary: Nobody holds the lease {{ $labels.name }}, so its repositories are not reconciled.
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#there-is-no-leader
    - alert: PorchAPIErrors
      expr: |
        sum(rate(apiserver_request_total{job="porch-metrics", resource!="", code=~"5.."}[5m]))
          / sum(rate(apiserver_request_total{job="porch-metrics", resource!=""}[5m])) > 0.05
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: More than 5% of the requests to the aggregated API fail.
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#api-requests-fail
    - alert: PorchRepositoryFailing
      expr: sum(porch_repositories{reason=~"Error|NotWritable"}) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} Repositories cannot sync or be written. Their Ready condition says why."
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#a-repository-is-not-ready
    - alert: PorchRepositoryUnclaimed
      expr: max(porch_registered_repositories) - sum(porch_repositories) > 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} Repositories are labelled for a shard that is not running."
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#a-shard-is-not-running
    - alert: PorchRevisionsStuck
      expr: sum(porch_package_revisions{reason=~"Pending|TransientRetry"}) > 0
      for: 30m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} PackageRevisions are waiting for Git or for a render."
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#a-revision-is-stuck
    - alert: PorchFunctionsNotStarting
      expr: sum(increase(porch_function_start_failures_total[30m])) > 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: A function could not be pulled or started in the last half hour. The manager's log names its image.
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#a-function-does-not-start
    - alert: PorchRolloutFailed
      expr: sum(porch_rollouts{phase=~"Failed|RollingBack|RolledBack"}) > 0
      for: 1m
      labels: {severity: warning}
      annotations:
        summary: "{{ $value }} rollouts have failed or were rolled back. Their RolledOut condition names the site."
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#a-rollout-has-failed
    - alert: PorchPushesFailing
      expr: |
        sum(rate(porch_git_duration_seconds_count{operation="push", outcome!~"success|conflict"}[10m]))
          / sum(rate(porch_git_duration_seconds_count{operation="push"}[10m])) > 0.25
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: More than a quarter of the pushes to Git fail.
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#pushes-fail
    - alert: PorchCertificateExpiring
      expr: min(porch_certificate_expiry_timestamp_seconds) - time() < 12 * 3600
      for: 10m
      labels: {severity: critical}
      annotations:
        summary: The serving certificate runs out within 12 hours, and has not been renewed.
        runbook_url: https://github.com/porch-operator/porch/blob/main/docs/guides/troubleshooting.md#the-certificate-is-expiring-or-not-trusted
