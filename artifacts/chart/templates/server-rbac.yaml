{{- include "pizza.api" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: server
  {{- include "pizza.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Values.api.name }}:server
  labels:
    {{- include "pizza.label" . | nindent 4 }}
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
  {{- range .Values.policyParams }}
  # What admission policies take as params. The server reads only those that a binding names.
  - apiGroups: {{ toJson .apiGroups }}
    resources: {{ toJson .resources }}
    {{- with .resourceNames }}
    resourceNames: {{ toJson . }}
    {{- end }}
    verbs: [list, watch]
  {{- end }}
  # To keep a quota's status.used current.
  - apiGroups: [""]
    resources: [resourcequotas/status]
    verbs: [patch]
  # Webhooks' addresses.
  - apiGroups: [""]
    resources: [services]
    verbs: [get]
  {{- with .Values.api.rules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  {{- if not (or .Values.certManager.enabled .Values.api.selfRegisters) }}
  # To publish the caBundle.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames:
      {{- range .Values.api.apiServices }}
      - {{ . }}
      {{- end }}
    verbs: [get, list, watch, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Values.api.name }}:server
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" "server" "kind" "ClusterRole" "name" (print .Values.api.name ":server")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Values.api.name }}:auth-delegator
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" "server" "kind" "ClusterRole" "name" "system:auth-delegator") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: server
  {{- include "pizza.metadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [store]
    verbs: [get, list, watch, update]
  {{- if not .Values.certManager.enabled }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [serving-certificate]
    verbs: [get, list, watch, update]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: server
  {{- include "pizza.metadata" . | nindent 2 }}
{{ include "pizza.binding" (dict "root" . "account" "server" "kind" "Role" "name" "server") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Values.api.name }}:authentication-reader
  namespace: kube-system
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" "server" "kind" "Role" "name" "extension-apiserver-authentication-reader") }}
