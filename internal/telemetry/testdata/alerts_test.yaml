rule_files: [alerts.yaml, dashboard.yaml]

tests:
- name: a healthy install with two shards raises nothing
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{job="porch-metrics", name="porch-controllers", pod="a"}', values: 1+0x40}
  - {series: 'leader_election_master_status{job="porch-metrics", name="porch-controllers", pod="b"}', values: 0+0x40}
  - {series: 'porch_registered_repositories{pod="a"}', values: 3+0x40}
  - {series: 'porch_registered_repositories{pod="c"}', values: 3+0x40}
  - {series: 'porch_repositories{pod="a", reason="Ready"}', values: 2+0x40}
  - {series: 'porch_repositories{pod="c", reason="Suspended"}', values: 1+0x40}
  - {series: 'porch_package_revisions{reason="RenderFailed"}', values: 1+0x40}
  - {series: 'porch_rollouts{phase="Paused"}', values: 1+0x40}
  - {series: 'porch_git_duration_seconds_count{operation="push", outcome="conflict"}', values: 0+9x40}
  - {series: 'apiserver_request_total{job="porch-metrics", resource="packagerevisionresources", code="409"}', values: 0+9x40}
  - {series: 'apiserver_request_total{job="apiserver", resource="pods", code="500"}', values: 0+9x40}
  - {series: porch_certificate_expiry_timestamp_seconds, values: 9000000+0x40}
  - {series: porch_function_start_failures_total, values: 3+0x40}
  promql_expr_test:
  - {expr: ALERTS, eval_time: 40m, exp_samples: []}

- name: each trouble raises its alert
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{job="porch-metrics", name="porch-controllers-one"}', values: 0+0x40}
  - {series: porch_registered_repositories, values: 3+0x40}
  - {series: 'porch_repositories{reason="Error"}', values: 2+0x40}
  - {series: 'porch_package_revisions{reason="TransientRetry"}', values: 1+0x40}
  - {series: 'porch_rollouts{phase="RolledBack"}', values: 1+0x40}
  - {series: 'porch_git_duration_seconds_count{operation="push", outcome="refused"}', values: 0+9x40}
  - {series: 'apiserver_request_total{job="porch-metrics", resource="packagerevisionresources", code="503"}', values: 0+9x40}
  - {series: porch_certificate_expiry_timestamp_seconds, values: 9000+0x40}
  - {series: porch_function_start_failures_total, values: 0+0x25 1+0x14}
  promql_expr_test:
  - expr: count by (alertname) (ALERTS{alertstate="firing"})
    eval_time: 40m
    exp_samples:
    - {labels: '{alertname="PorchDown"}', value: 1}
    - {labels: '{alertname="PorchNoLeader"}', value: 1}
    - {labels: '{alertname="PorchAPIErrors"}', value: 1}
    - {labels: '{alertname="PorchRepositoryFailing"}', value: 1}
    - {labels: '{alertname="PorchRepositoryUnclaimed"}', value: 1}
    - {labels: '{alertname="PorchRevisionsStuck"}', value: 1}
    - {labels: '{alertname="PorchFunctionsNotStarting"}', value: 1}
    - {labels: '{alertname="PorchRolloutFailed"}', value: 1}
    - {labels: '{alertname="PorchPushesFailing"}', value: 1}
    - {labels: '{alertname="PorchCertificateExpiring"}', value: 1}
