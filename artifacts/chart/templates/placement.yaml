{{- define "pizza.placeContainer" -}}
{{- $root := first . -}}
{{ include "pizza.containerBasics" $root }}
{{ include "pizza.resources" (dict "cpuRequest" "1m" "memoryRequestMiB" 64 "memoryLimitMiB" 256) }}
args:
  - job
  - place
  - --store-record={{ $root.Values.namespace.name }}/store
  - --label={{ include "pizza.storeLabel" $root }}
  - --node-name=$(NODE_NAME)
  {{- if not (include "pizza.picksNodes" $root) }}
  - --on-control-plane
  {{- range $root.Values.tolerations }}
  - {{ print "--tolerate=" (.key | default "*") | quote }}
  {{- end }}
  {{- end }}
  {{- range rest . }}
  - {{ . }}
  {{- end }}
env:
  - name: NODE_NAME
    valueFrom:
      fieldRef:
        fieldPath: spec.nodeName
{{- end -}}

{{- include "pizza.api" . -}}
{{- if include "pizza.isPlaced" . -}}
{{- $name := print .Values.api.name ":placement" -}}
{{- $label := include "pizza.storeLabel" . -}}
# A level store is on one node. This labels that node, so that the DaemonSet has one pod on any cluster.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: placement
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels:
      {{- include "pizza.componentLabels" (list . "placement") | nindent 6 }}
  strategy:
    type: Recreate
  template:
    {{- include "pizza.podMetadata" (list . "placement" (dict)) | nindent 4 }}
    spec:
      serviceAccountName: placement
      priorityClassName: {{ include "pizza.priorityClass" . }}
      {{- include "pizza.podBasics" . | nindent 6 }}
      {{- with .Values.affinity }}
      affinity:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      # The pod is ready only once there is a node, so whoever waits for the installation waits for the server too.
      initContainers:
        - name: place
          {{- include "pizza.placeContainer" (list .) | nindent 10 }}
      containers:
        - name: follow
          {{- include "pizza.placeContainer" (list . "--follow") | nindent 10 }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: placement
  {{- include "pizza.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" "placement" "kind" "ClusterRole" "name" $name) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: placement
  {{- include "pizza.metadata" . | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [store]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: placement
  {{- include "pizza.metadata" . | nindent 2 }}
{{ include "pizza.binding" (dict "root" . "account" "placement" "kind" "Role" "name" "placement") }}
---
# RBAC cannot limit a patch to one label.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Values.api.name }}.placement
  labels:
    {{- include "pizza.label" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        resources: [nodes]
        operations: [UPDATE]
  matchConditions:
    - name: by-placement
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Values.namespace.name }}:placement'
  variables:
    - name: now
      expression: object.metadata.?labels.orValue({})
    - name: before
      expression: oldObject.metadata.?labels.orValue({})
  validations:
    - message: the placement may change only the label {{ $label }}
      expression: >-
        object.?spec == oldObject.?spec
        && object.metadata.?annotations == oldObject.metadata.?annotations
        && object.metadata.?finalizers == oldObject.metadata.?finalizers
        && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
        && [variables.now, variables.before].all(labels, labels.all(key,
          key == '{{ $label }}' || variables.now[?key] == variables.before[?key]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .Values.api.name }}.placement
  labels:
    {{- include "pizza.label" . | nindent 4 }}
spec:
  policyName: {{ .Values.api.name }}.placement
  validationActions: [Deny]
{{- end }}
