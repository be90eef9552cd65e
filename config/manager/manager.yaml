apiVersion: apps/v1
kind: Deployment
metadata:
  name: porch-controllers
  namespace: porch-system
spec:
  replicas: 1
  selector:
    matchLabels:
      k8s-app: porch-controllers
  template:
    metadata:
      labels:
        app.kubernetes.io/name: porch
        k8s-app: porch-controllers
    spec:
      serviceAccountName: porch-controllers
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: manager
        image: controller:latest
        command: [/manager]
        args:
        - --cert-dir=/var/run/porch/tls
        - --repositories.cache-directory=/cache
        ports:
        - name: api
          containerPort: 4443
        - name: webhooks
          containerPort: 9443
        - name: health
          containerPort: 8081
        - name: metrics
          containerPort: 9464
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
          initialDelaySeconds: 15
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
          limits:
            memory: 2Gi
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: cache
          mountPath: /cache
        - name: serving-cert
          mountPath: /var/run/porch/tls
          readOnly: true
      volumes:
      - name: cache
        emptyDir: {}
      - name: serving-cert
        secret:
          secretName: porch-serving-cert
