# An API of your own, in place of the restaurant. A project's build writes this to deployment/api.yaml, and
# restaurant.yaml is an example. It has the program's name and version, its apiServices, the userRules that join the
# roles view and edit or that everyone gets, and the controllerRules, without which there is no controller.
api: {}

# With any of the first four, the server serves these CRDs in place of the restaurant. A CRD that is given in full
# takes the place of an installed one with its name.
crds:
  # API groups, each with all of its installed CRDs. The release keeps copies, which stand for any that are deleted.
  groups: []
  # The same for single CRDs, such as reports.example.com.
  names: []
  # Files, under keys of your choice: --set-file crds.files.reports=reports.yaml. Other kinds in them are left out.
  files: {}
  # ConfigMaps of yours in the server's namespace, each value a file. For more than fits in Helm's record of a release.
  configMaps: []
  # Ships a policy that refuses a CRD of a moved group if it adds a version that the server does not have.
  refuseNewVersions: true
  # Secrets with the CA of a conversion webhook, as NAMESPACE/NAME, which the server may then read.
  conversionSecrets: []

namespace:
  # Where the server runs. Helm keeps the release's record in its own --namespace, which may be another.
  # Empty means the program's name. For CRDs it means the release's name, after crd-apiserver- unless it begins so.
  name: ''
  # Ships the Namespace, labelled with the Pod Security level that the pods need, unless someone else has made it.
  create: true

# DaemonSet: with level on one node's own disk, or with PostgreSQL on each control-plane node.
# StatefulSet: one pod, with level on a volume claim.
# Deployment: any number of pods, with PostgreSQL.
workload: DaemonSet
# For a Deployment, where null means 2.
replicas: null

# For a DaemonSet on level: a small pod that labels one node for it, by default a control-plane node. Without it,
# nodeSelector must match exactly one node.
placement:
  enabled: true

storage:
  # level or postgres
  type: level
  # The most to store, such as 200Gi. Empty means three quarters of a level store's volume, half of the room on a node's
  # own disk, and no limit on PostgreSQL.
  quota: ''
  # The same for each namespace. Empty means no limit.
  namespaceQuota: ''
  level:
    # The store's folder in the volume.
    directory: store
    # For a DaemonSet. Empty means /var/lib/ and the default name of the namespace.
    hostPath: ''
    # For a StatefulSet. It holds the backups too, and can be raised later if its class can grow. An empty class
    # is the cluster's default one.
    size: 2Gi
    storageClassName: ''
  postgres:
    # A Secret of yours with the keys url and password. All its keys are files in /etc/database.
    secretName: database

encryption:
  # A Secret of yours with an EncryptionConfiguration in the key config.yaml. The servers follow its changes.
  secretName: ''

image:
  # No image is published: build this one and load it into the nodes, or name your own. Empty means the program's name.
  repository: ''
  # Empty means the program's version.
  tag: ''
  # Such as sha256:..., in place of the tag.
  digest: ''
  pullPolicy: IfNotPresent
  # Names of Secrets.
  pullSecrets: []

# A private GKE cluster lets the control plane reach only ports 443 and 10250, and the first needs root.
port: 10250
# The port of the Service.
servicePort: 443

# For a control plane that cannot reach the pods' addresses.
hostNetwork:
  enabled: false
  # Replaces port. On the host, 10250 is the kubelet's, and 8443 is minikube's kube-apiserver's.
  port: 10443

resources:
  cpuRequest: 100m
  memoryRequestMiB: 512
  # Enough for any number of objects. The heap gets half of it, and the store's cache a quarter.
  # Null means 1024, and for CRDs 2048, since their objects may have 32 MiB.
  memoryLimitMiB: null

# Empty ships a class of the chart's own: GKE admits system-cluster-critical only in a namespace with a quota for it.
priorityClassName: ''
# For a DaemonSet, it replaces the choice of the control-plane nodes.
nodeSelector: {}
# With a DaemonSet, every pod tolerates the control plane's taints besides.
tolerations: []
# For the server. Like nodeSelector, it replaces the choice of the control-plane nodes.
affinity: {}
# For the server. Empty spreads a Deployment over nodes and zones.
topologySpreadConstraints: []

# These three are for every pod.
podAnnotations: {}
podLabels: {}
# Any IDs will do. On OpenShift, which assigns its own, these three are left out.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault

# The server's.
serviceAccount:
  create: true
  name: server
  annotations: {}

networkPolicy:
  enabled: false
  # Who may connect. It must include kube-apiserver and Prometheus. Empty means anyone.
  from: []

# What the server may read as the params of admission policies, in every namespace. A policy with params of another kind
# refuses the writes that it matches. A rule may also have resourceNames.
policyParams:
  - apiGroups: ['']
    resources: [configmaps]

# For the server: flags, containers beside it, and rules for its ClusterRole.
extraArgs: []
sidecars: []
extraRules: []
# For the server and the backup job.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# For an API that has controllers. It shares image, priorityClassName, nodeSelector and tolerations with the server.
controller:
  enabled: true
  # One works, and the others stand by.
  replicas: 1
  resources:
    cpuRequest: 20m
    memoryRequestMiB: 128
    # The heap gets half of it, and holds every object that is watched. Raise it with their number.
    memoryLimitMiB: 1024
  # Such as --bake-time=1m.
  extraArgs: []

# Has cert-manager issue the certificate and publish the caBundle, which the servers otherwise do themselves.
certManager:
  enabled: false
  # Empty ships a CA. An issuer of yours must put ca.crt in the Secret.
  issuerRef: {}

# A ServiceMonitor, a PodMonitor for the controller, and alerts, for the Prometheus Operator. Also a Grafana dashboard.
monitoring:
  enabled: false
  # Those that your Prometheus selects by.
  labels: {}
  # Those by which Grafana finds the dashboard's ConfigMap.
  dashboardLabels:
    grafana_dashboard: '1'

tracing:
  # An OTLP collector for gRPC, as HOST:PORT. Empty means no tracing.
  endpoint: ''
  # Of the requests that come with no trace. Those that kube-apiserver traces are always traced.
  samplingRatePerMillion: 0

# They go to url, or else to claimName, or else to a level store's own volume.
backup:
  enabled: true
  schedule: '17 3 * * *'
  # After this, doctor and an alert call the newest backup stale.
  maxAge: 26h
  # s3://BUCKET/PREFIX
  url: ''
  # A Secret of yours with AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and, as needed, AWS_ENDPOINT_URL and AWS_REGION.
  # It may hold the url too, as BACKUP_URL.
  secretName: backup
  # A PersistentVolumeClaim of yours.
  claimName: ''
  # How many of the newest complete backups stay.
  keep: 14
