apiVersion: apps/v1
kind: Deployment
metadata:
  name: porch-controllers
  namespace: porch-system
spec:
  template:
    spec:
      containers:
      - name: manager
        env:
        - name: CERT_SECRET
          value: porch-serving-cert
        volumeMounts:
        - name: serving-cert
          mountPath: /var/run/porch/tls
      volumes:
      - name: serving-cert
        emptyDir:
          medium: Memory
