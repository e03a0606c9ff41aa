# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:edit
  labels:
    app.kubernetes.io/name: pizza-apiserver
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - orders
    - pizzas
    verbs:
    - create
    - update
    - patch
    - delete
    - deletecollection
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - pizzaquotes
    verbs:
    - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:everyone
  labels:
    app.kubernetes.io/name: pizza-apiserver
rules:
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - toppings
    verbs:
    - get
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:view
  labels:
    app.kubernetes.io/name: pizza-apiserver
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups:
    - restaurant.programming-kubernetes.info
    resources:
    - orders
    - orders/log
    - orders/status
    - pizzas
    - pizzas/status
    - toppings
    - toppings/status
    verbs:
    - get
    - list
    - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pizza-apiserver:everyone
  labels:
    app.kubernetes.io/name: pizza-apiserver
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: pizza-apiserver:everyone
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
