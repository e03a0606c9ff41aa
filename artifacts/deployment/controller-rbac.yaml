# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: controller
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:controller
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - orders
    - pizzas
    - toppings
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - orders/status
    - pizzas/status
    verbs:
    - update
    - patch
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - orders
    verbs:
    - delete
  - apiGroups:
    - ""
    resources:
    - events
    verbs:
    - create
    - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pizza-apiserver:controller
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pizza-apiserver:controller
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "controller"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: controller
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  # RBAC cannot limit a create to one name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [pizza-apiserver-controller]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: controller
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: controller
subjects:
  - kind: ServiceAccount
    namespace: "pizza-apiserver"
    name: "controller"
