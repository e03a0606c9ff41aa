# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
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
  - apiGroups: [restaurant.programming-kubernetes.info]
    resources: [orders, orders/log, orders/status, pizzas, pizzas/status, toppings, toppings/status]
    verbs: [get, list, watch]
---
# As with the built-in kinds, editors write neither a status nor what belongs to the whole cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:edit
  labels:
    app.kubernetes.io/name: pizza-apiserver
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [restaurant.programming-kubernetes.info]
    resources: [orders, pizzas]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [restaurant.programming-kubernetes.info]
    resources: [pizzaquotes]
    verbs: [create]
