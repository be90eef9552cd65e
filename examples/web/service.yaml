apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: example
spec:
  selector:
    app: web
  ports:
  - port: 80
