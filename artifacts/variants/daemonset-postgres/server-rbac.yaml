# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "server"
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
---
# Before Kubernetes 1.33 it owns the APIServices, so that they go when it does.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:server
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  # The cluster's admission rules, which the server applies itself.
  - apiGroups: [""]
    resources: [namespaces, resourcequotas]
    verbs: [get, list, watch]
  - apiGroups: [admissionregistration.k8s.io]
    resources:
      - mutatingwebhookconfigurations
      - validatingwebhookconfigurations
      - validatingadmissionpolicies
      - validatingadmissionpolicybindings
      - mutatingadmissionpolicies
      - mutatingadmissionpolicybindings
    verbs: [get, list, watch]
  # The cluster's priority and fairness, which it applies too.
  - apiGroups: [flowcontrol.apiserver.k8s.io]
    resources: [flowschemas, prioritylevelconfigurations]
    verbs: [get, list, watch]
  # What admission policies take as params. The server reads only those that a binding names.
  - apiGroups: [""]
    resources: ["configmaps"]
    verbs: [list, watch]
  # To keep a quota's status.used current.
  - apiGroups: [""]
    resources: [resourcequotas/status]
    verbs: [patch]
  # Webhooks' addresses.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  # To register its versions once it is ready, and publish the caBundle.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames:
      - v1alpha1.restaurant.programming-kubernetes.info
      - v1beta1.restaurant.programming-kubernetes.info
    verbs: [create, patch, delete]
  # Their owner: the Service's address or, before Kubernetes 1.33, this role.
  - apiGroups: [networking.k8s.io]
    resources: [ipaddresses]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: ["pizza-apiserver:server"]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pizza-apiserver:server
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pizza-apiserver:server
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "server"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pizza-apiserver:auth-delegator
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:auth-delegator
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "server"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: server
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [store]
    verbs: [get, list, watch, update]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [backup]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [serving-certificate]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: server
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: server
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "server"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: pizza-apiserver:authentication-reader
  namespace: kube-system
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: extension-apiserver-authentication-reader
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "server"
