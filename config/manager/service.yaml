apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: porch-system
spec:
  selector:
    k8s-app: porch-controllers
  ports:
  - name: api
    port: 443
    targetPort: 4443
  - name: webhooks
    port: 8443
    targetPort: 9443
