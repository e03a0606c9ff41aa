# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: pizza-apiserver-controller
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: pizza-apiserver
      app.kubernetes.io/component: controller
  # A pod is ready while it waits for the Lease, so the new one can start first.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/component: controller
        app.kubernetes.io/name: pizza-apiserver
    spec:
      serviceAccountName: controller
      priorityClassName: "pizza-apiserver"
      # A Service's variables could be taken for flags.
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: pizza-apiserver
              app.kubernetes.io/component: controller
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: pizza-apiserver
              app.kubernetes.io/component: controller
      containers:
        - name: controller
          image: "pizza-apiserver:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          resources:
            requests:
              cpu: "20m"
              memory: 128Mi
            limits:
              memory: 1024Mi
          args:
            - controller
            - --leader-elect-resource-namespace=pizza-apiserver
            - --leader-elect-resource-name=pizza-apiserver-controller
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
          env:
            # Half of the memory limit: objects' bytes and buffers are outside the heap. In a container Node would choose a
            # young generation so small that a write takes a quarter more CPU.
            - name: NODE_OPTIONS
              value: --max-old-space-size=512 --max-semi-space-size=16
          ports:
            - name: health
              containerPort: 8081
            - name: metrics
              containerPort: 8080
          # Five minutes, for a node that starts many pods at once.
          startupProbe:
            httpGet: { port: health, path: /healthz }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { port: health, path: /healthz }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { port: health, path: /readyz }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
