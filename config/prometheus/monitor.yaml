# Selects the pods of every shard. Its name becomes the label "job", by which the alerts and the dashboard find them.
apiVersion: v1
kind: Service
metadata:
  name: porch-metrics
  labels:
    app.kubernetes.io/component: metrics
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/part-of: porch-operator
    app.kubernetes.io/component: manager
  ports:
  - name: metrics
    port: 9464
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: porch
spec:
  selector:
    matchLabels:
      app.kubernetes.io/part-of: porch-operator
      app.kubernetes.io/component: metrics
  endpoints:
  - port: metrics
