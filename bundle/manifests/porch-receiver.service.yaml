apiVersion: v1
kind: Service
metadata:
  labels:
    app.kubernetes.io/name: porch
    app.kubernetes.io/part-of: porch-operator
  name: porch-receiver
spec:
  ports:
  - name: http
    port: 80
    targetPort: 9292
  selector:
    k8s-app: porch-controllers
