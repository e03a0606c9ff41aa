# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: "pizza-apiserver"
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pizza-apiserver
      app.kubernetes.io/component: server
  replicas: 1
  serviceName: api
  # Under the default policy, a pod that never turns ready blocks the update that would cure it.
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
  # It cannot be changed, so it only names the claim, which is shipped beside it and can grow.
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        # Not ReadWriteOncePod: the backup job mounts it too.
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: "2Gi"
  template:
    metadata:
      labels:
        app.kubernetes.io/component: server
        app.kubernetes.io/name: pizza-apiserver
    spec:
      serviceAccountName: "server"
      priorityClassName: "pizza-apiserver"
      # The shutdown delay, a minute for the requests in flight, and time to flush the audit log and close the store.
      terminationGracePeriodSeconds: 90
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
      containers:
        - name: server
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
              cpu: "100m"
              memory: 512Mi
            limits:
              memory: 1024Mi
          args:
            - serve
            - --secure-port=10250
            - --serving-secret=pizza-apiserver/serving-certificate
            - --serving-service=pizza-apiserver/api
            - --register-service=pizza-apiserver/api
            - --register-owner=pizza-apiserver:server
            - --store-record=pizza-apiserver/store
            - --backup-record=pizza-apiserver/backup
            - --storage-cache-size=256Mi
          env:
            # Half of the memory limit: objects' bytes and buffers are outside the heap. In a container Node would choose a
            # young generation so small that a write takes a quarter more CPU.
            - name: NODE_OPTIONS
              value: --max-old-space-size=512 --max-semi-space-size=16
            - name: PIZZA_APISERVER_STORE_RECORD
              value: pizza-apiserver/store
            - name: PIZZA_APISERVER_STORAGE
              value: level:/var/lib/pizza-apiserver/store
          ports:
            - name: https
              containerPort: 10250
          # The port opens once the store is open. Upgrading its format, or counting it again after damage, may take minutes.
          startupProbe:
            httpGet: { scheme: HTTPS, port: https, path: /livez }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /livez }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { scheme: HTTPS, port: https, path: /readyz }
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 3
          volumeMounts:
            - name: data
              mountPath: /var/lib/pizza-apiserver
