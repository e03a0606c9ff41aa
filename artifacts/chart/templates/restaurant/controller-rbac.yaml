{{- if and (include "pizza.isRestaurant" .) .Values.controller.enabled -}}
{{- $group := include "pizza.group" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: controller
  {{- include "pizza.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: pizza-apiserver:controller
  labels:
    {{- include "pizza.label" . | nindent 4 }}
rules:
  - apiGroups: [{{ $group }}]
    resources: [orders, pizzas, toppings]
    verbs: [get, list, watch]
  - apiGroups: [{{ $group }}]
    resources: [orders/status, pizzas/status]
    verbs: [update, patch]
  # To finish a graceful deletion.
  - apiGroups: [{{ $group }}]
    resources: [orders]
    verbs: [delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: pizza-apiserver:controller
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" "controller" "kind" "ClusterRole" "name" "pizza-apiserver:controller") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: controller
  {{- include "pizza.metadata" . | nindent 2 }}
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
  {{- include "pizza.metadata" . | nindent 2 }}
{{ include "pizza.binding" (dict "root" . "account" "controller" "kind" "Role" "name" "controller") }}
{{- end }}
