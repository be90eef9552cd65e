apiVersion: apps/v1
kind: Deployment
metadata:
  name: porch-controllers
  namespace: porch-system
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      k8s-app: porch-controllers
  template:
    metadata:
      labels:
        app.kubernetes.io/name: porch
        app.kubernetes.io/part-of: porch-operator
        app.kubernetes.io/component: manager
        k8s-app: porch-controllers
    spec:
      serviceAccountName: porch-controllers
      # The pause before the stop, a content write's deadline, and the time to record it.
      terminationGracePeriodSeconds: 70
      # No runAsUser: the image names one, and OpenShift picks its own.
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            k8s-app: porch-controllers
      containers:
      - name: manager
        image: controller:latest
        imagePullPolicy: IfNotPresent
        command: [/manager]
        # Upstream Porch's guide has users replace all of args, so what a pod needs goes in env.
        args:
        - --reconcilers=*
        env:
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: SHARD
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['porch.kpt.dev/shard']
        - name: ENABLE_PACKAGEVARIANTS
          value: "true"
        - name: ENABLE_PACKAGEVARIANTSETS
          value: "true"
        # The memory limit, less two function workers of 336 MiB and a margin.
        - name: GOMEMLIMIT
          value: 1200MiB
        ports:
        - name: api
          containerPort: 4443
        - name: webhooks
          containerPort: 9443
        - name: receiver
          containerPort: 9292
        - name: health
          containerPort: 8081
        - name: metrics
          containerPort: 9464
        startupProbe:
          httpGet:
            path: /healthz
            port: health
          periodSeconds: 1
          timeoutSeconds: 5
          failureThreshold: 180
        livenessProbe:
          httpGet:
            path: /healthz
            port: health
          periodSeconds: 20
          timeoutSeconds: 5
        readinessProbe:
          httpGet:
            path: /readyz
            port: health
          periodSeconds: 3
          timeoutSeconds: 5
          failureThreshold: 5
        lifecycle:
          # Requests keep coming until every kube-proxy has dropped the pod.
          preStop:
            sleep:
              seconds: 5
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
            # The Git cache. A pod that takes more than it requests is the first to go when the node's disk fills.
            ephemeral-storage: 2Gi
          limits:
            memory: 2Gi
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - name: cache
          mountPath: /cache
        - name: tmp
          mountPath: /tmp
      volumes:
      - name: cache
        emptyDir: {}
      - name: tmp
        emptyDir: {}
