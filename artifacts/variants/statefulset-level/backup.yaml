# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: backup
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
---
# The job reports here. Applying this again leaves its keys alone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: backup
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
data:
  maxAge: "26h"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: backup
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  # A backup fails unless it is of the store that is recorded here.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [store]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [backup]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: backup
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: backup
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "backup"
---
# The commands of `maintain` make their Jobs from this one's pod, so it is here even if it is suspended.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  schedule: "17 3 * * *"
  suspend: false
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # A job that cannot be scheduled would otherwise hold up all later ones.
      activeDeadlineSeconds: 14400
      template:
        metadata:
          labels:
            app.kubernetes.io/component: backup
            app.kubernetes.io/name: pizza-apiserver
        spec:
          restartPolicy: Never
          serviceAccountName: backup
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
          # The server holds the store's lock, and sends the backup over a socket in the store's directory.
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels:
                      app.kubernetes.io/name: pizza-apiserver
                      app.kubernetes.io/component: server
          containers:
            - name: backup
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
                  memory: 128Mi
                limits:
                  memory: 1024Mi
              args: [job, backup]
              envFrom:
                - secretRef:
                    name: "backup"
                    optional: true
              env:
                - name: PIZZA_APISERVER_BACKUP_RECORD
                  value: pizza-apiserver/backup
                - name: PIZZA_APISERVER_BACKUP_KEEP
                  value: "14"
                - name: PIZZA_APISERVER_BACKUP_DIRECTORY
                  value: /var/lib/pizza-apiserver/backups
                # Half of the memory limit: objects' bytes and buffers are outside the heap. In a container Node would choose a
                # young generation so small that a write takes a quarter more CPU.
                - name: NODE_OPTIONS
                  value: --max-old-space-size=512 --max-semi-space-size=16
                - name: PIZZA_APISERVER_STORE_RECORD
                  value: pizza-apiserver/store
                - name: PIZZA_APISERVER_STORAGE
                  value: level:/var/lib/pizza-apiserver/store
              volumeMounts:
                - name: data
                  mountPath: /var/lib/pizza-apiserver
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: data-pizza-apiserver-0
