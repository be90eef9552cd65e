apiVersion: v1
kind: ServiceAccount
metadata:
  name: porch-controllers
  namespace: porch-system
