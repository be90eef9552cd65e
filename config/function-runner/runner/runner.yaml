apiVersion: v1
kind: Service
metadata:
  name: function-runner
  namespace: porch-system
spec:
  selector:
    app: function-runner
  ports:
  - name: grpc
    port: 9445
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: function-runner
  namespace: porch-system
spec:
  replicas: 1
  selector:
    matchLabels:
      app: function-runner
  template:
    metadata:
      labels:
        app: function-runner
        app.kubernetes.io/name: porch
        app.kubernetes.io/part-of: porch-operator
        app.kubernetes.io/component: function-runner
    spec:
      serviceAccountName: porch-function-runner
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: function-runner
        # To add programs, build on this image and copy them to /functions.
        image: controller:latest
        imagePullPolicy: IfNotPresent
        command: [/manager, function-runner]
        args:
        - --health-port=9448
        - --metrics-bind-address=:9464
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        # The memory limit, less two scripts and two binaries.
        - name: GOMEMLIMIT
          value: 600MiB
        ports:
        - name: grpc
          containerPort: 9445
        - name: metrics
          containerPort: 9464
        readinessProbe:
          grpc:
            port: 9448
          periodSeconds: 3
          timeoutSeconds: 5
        resources:
          requests:
            cpu: 50m
            memory: 128Mi
          limits:
            memory: 2Gi
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: tmp
          mountPath: /tmp
      volumes:
      - name: tmp
        emptyDir: {}
