{{- include "pizza.api" . -}}
{{- $account := .Values.serviceAccount.name -}}
{{- /* The servers also remove the APIService of a version that is no longer served. */ -}}
{{- $apiServices := concat .Values.api.apiServices (.Values.api.unserved | default list) -}}
{{- range include "pizza.registered" . | fromJsonArray }}{{ $apiServices = append $apiServices .metadata.name }}{{ end -}}
{{- if .Values.serviceAccount.create }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ quote $account }}
  {{- include "pizza.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
---
# Before Kubernetes 1.33 it owns the APIServices, so that they go when it does.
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
  # The cluster's priority and fairness, which it applies too.
  - apiGroups: [flowcontrol.apiserver.k8s.io]
    resources: [flowschemas, prioritylevelconfigurations]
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
  # To register its versions once it is ready, and publish the caBundle.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames:
      {{- $apiServices | uniq | sortAlpha | toYaml | nindent 6 }}
    verbs: [create, patch, delete]
  # Their owner: the Service's address or, before Kubernetes 1.33, this role.
  - apiGroups: [networking.k8s.io]
    resources: [ipaddresses]
    verbs: [get]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ print .Values.api.name ":server" | quote }}]
    verbs: [get]
  {{- with concat (.Values.api.rules | default list) .Values.extraRules }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Values.api.name }}:server
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" $account "kind" "ClusterRole" "name" (print .Values.api.name ":server")) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Values.api.name }}:auth-delegator
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" $account "kind" "ClusterRole" "name" "system:auth-delegator") }}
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
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [backup]
    verbs: [get]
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
{{ include "pizza.binding" (dict "root" . "account" $account "kind" "Role" "name" "server") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Values.api.name }}:authentication-reader
  namespace: kube-system
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" $account "kind" "Role" "name" "extension-apiserver-authentication-reader") }}
