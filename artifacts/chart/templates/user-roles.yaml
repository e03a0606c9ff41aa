{{- include "pizza.api" . -}}
{{- $joined := dict "view" (list "view" "edit" "admin") "edit" (list "edit" "admin") -}}
{{- range $role, $rules := .Values.api.userRules }}
{{- if $rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Values.api.name }}:{{ $role }}
  labels:
    {{- include "pizza.label" $ | nindent 4 }}
    {{- range get $joined $role | default list }}
    rbac.authorization.k8s.io/aggregate-to-{{ . }}: "true"
    {{- end }}
rules:
  {{- toYaml $rules | nindent 2 }}
{{- if eq $role "everyone" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $.Values.api.name }}:everyone
  labels:
    {{- include "pizza.label" $ | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $.Values.api.name }}:everyone
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
{{- end }}
{{- end }}
{{- end }}
