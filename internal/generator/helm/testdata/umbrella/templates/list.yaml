apiVersion: v1
kind: List
items:
{{- range until (int .Values.replicas) }}
- {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "worker", "namespace": "zone-{{ . }}"}}
{{- end }}
