{{- if include "pizza.isRestaurant" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:view
  labels:
    {{- include "pizza.label" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [{{ include "pizza.group" . }}]
    resources: [orders, orders/log, orders/status, pizzas, pizzas/status, toppings, toppings/status]
    verbs: [get, list, watch]
---
# As with the built-in kinds, editors write neither a status nor what belongs to the whole cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:edit
  labels:
    {{- include "pizza.label" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [{{ include "pizza.group" . }}]
    resources: [orders, pizzas]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [{{ include "pizza.group" . }}]
    resources: [pizzaquotes]
    verbs: [create]
{{- end }}
