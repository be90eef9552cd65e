apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHelmChart
metadata:
  name: helm-chart
  annotations:
    config.kubernetes.io/local-config: "true"
helmCharts:
- chartArgs:
    name: greeter
  templateOptions:
    releaseName: greeter
    values:
      valuesFiles:
      - values.yaml
      valuesFrom:
      - kind: ConfigMap
        name: site-values
