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
  # Empty means pizza-apiserver. For CRDs it means the release's name, after crd-apiserver- unless it begins so.
  name: ''
  # Ships the Namespace, labelled with the Pod Security level that the pods need.
  create: true

# DaemonSet: on each control-plane node, or on the nodes of nodeSelector. Either store; level needs exactly one node.
# StatefulSet: one pod, with level on a volume claim.
# Deployment: any number of pods, with PostgreSQL.
workload: DaemonSet
# For a Deployment, where null means 2.
replicas: null

storage:
  # level or postgres
  type: level
  # The most to store, such as 200Gi. Empty means three quarters of a level store's volume, half of the room on a node's
  # own disk, and no limit on PostgreSQL.
  quota: ''
  # The same for each namespace. Empty means no limit.
  namespaceQuota: ''
  level:
    # The store's folder in the volume. A restore fills another one.
    directory: store
    # For a DaemonSet. Empty means /var/lib/ and the default name of the namespace.
    hostPath: ''
    # For a StatefulSet. An empty class is the cluster's default one.
    size: 2Gi
    storageClassName: ''
  postgres:
    # A Secret of yours with the keys url and password. All its keys are files in /etc/database.
    secretName: database

image:
  # No image is published: build this one and load it into the nodes, or name your own.
  repository: pizza-apiserver
  # Empty means the chart's appVersion.
  tag: ''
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

# What the server may read as the params of admission policies, in every namespace. A policy with params of another kind
# refuses the writes that it matches. A rule may also have resourceNames.
policyParams:
  - apiGroups: ['']
    resources: [configmaps]

# For the server.
extraArgs: []
# For the server and the backup job.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# For the restaurant: it bakes orders and re-prices pizzas. It shares image, priorityClassName, nodeSelector and
# tolerations with the server.
controller:
  enabled: true
  # One works, and the others stand by.
  replicas: 1
  resources:
    cpuRequest: 20m
    memoryRequestMiB: 128
    # The heap gets half of it, and holds every topping, pizza and order. Raise it with their number.
    memoryLimitMiB: 1024
  # Such as --bake-time=1m.
  extraArgs: []

# Has cert-manager issue the certificate and publish the caBundle, which the servers otherwise do themselves.
certManager:
  enabled: false
  # Empty ships a CA. An issuer of yours must put ca.crt in the Secret.
  issuerRef: {}

# A ServiceMonitor, a PodMonitor for the controller, and alerts, for the Prometheus Operator.
monitoring:
  enabled: false
  # Those that your Prometheus selects by.
  labels: {}

backup:
  enabled: false
  schedule: '17 3 * * *'
  # A PersistentVolumeClaim of yours, which gets the files.
  claimName: ''
  # How many of the newest complete backups stay.
  keep: 14
