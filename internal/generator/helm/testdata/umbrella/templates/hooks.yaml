{{- range $name, $hook := dict "migrate" "pre-install, pre-upgrade" "obsolete" "crd-install" }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ $name }}
  annotations:
    helm.sh/hook: {{ $hook }}
{{- end }}
