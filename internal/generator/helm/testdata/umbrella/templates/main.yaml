# Only a comment.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "common.name" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    app: umbrella
    {{- with .Values.labels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    checksum: {{ include (print .Template.BasePath "/list.yaml") . | sha256sum }}
data:
  greeting: {{ tpl .Values.greeting . | quote }}
  big: {{ .Values.big | quote }}
  kube: {{ .Capabilities.KubeVersion.Version }}
  apps: {{ .Capabilities.APIVersions.Has "apps/v1" | quote }}
  widgets: {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" | quote }}
  imported: {{ .Values.imported | toJson | quote }}
  {{- (.Files.Glob "files/*").AsConfig | nindent 2 }}
---apiVersion: example.com/v1
kind: Widget
metadata:
  name: "system:widget"
  annotations:
spec:
  replicas: {{ .Values.replicas }}
  limits: &limits {{ toJson .Values.limits }}
  requests: {<<: *limits, disk: 1Gi}
  mode: 0755
  enabled: yes
  text: "no"
  folded: >
    one
    two
