# The Git hosts' webhooks. It is apart from the Service api, so that exposing it exposes nothing else.
apiVersion: v1
kind: Service
metadata:
  name: porch-receiver
  namespace: porch-system
spec:
  selector:
    k8s-app: porch-controllers
  ports:
  - name: http
    port: 80
    targetPort: 9292
