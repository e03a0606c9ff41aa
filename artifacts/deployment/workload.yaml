# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: apps/v1
kind: DaemonSet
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
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      # The old pod goes first: it holds the store's lock.
      maxSurge: 0
      maxUnavailable: 1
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
      nodeSelector:
        pizza-apiserver/store: "true"
      tolerations:
        - key: node-role.kubernetes.io/control-plane
          operator: Exists
        - key: node-role.kubernetes.io/master
          operator: Exists
        - key: CriticalAddonsOnly
          operator: Exists
      initContainers:
        # The kubelet makes a hostPath as root, and fsGroup does not apply to it.
        - name: own-data
          image: "pizza-apiserver:0.2.0"
          imagePullPolicy: IfNotPresent
          command:
            - node
            - --eval
            - |
              const [, dir, uid, gid] = process.argv;
              function give(file) {
                const stats = fs.lstatSync(file);
                if (file !== dir && stats.uid === Number(uid)) return;
                if (stats.isDirectory()) {
                  // With no capability but CHOWN, root can change the mode of, and look into, only what it owns.
                  fs.chownSync(file, 0, 0);
                  fs.chmodSync(file, 0o700);
                  for (const name of fs.readdirSync(file)) give(path.join(file, name));
                }
                fs.lchownSync(file, Number(uid), Number(gid));
              }
              give(dir);
          args:
            - /var/lib/pizza-apiserver
            - "65532"
            - "65532"
          securityContext:
            runAsNonRoot: false
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
              add: [CHOWN]
          resources:
            requests:
              cpu: "100m"
              memory: 512Mi
            limits:
              memory: 1024Mi
          volumeMounts:
            - name: data
              mountPath: /var/lib/pizza-apiserver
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
            - --node-name=$(NODE_NAME)
            # The node needs its disk too.
            - --storage-quota-percent=50
            - --storage-cache-size=256Mi
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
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
      volumes:
        - name: data
          hostPath:
            path: "/var/lib/pizza-apiserver"
            type: DirectoryOrCreate
