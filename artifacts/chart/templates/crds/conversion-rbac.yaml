{{- if include "pizza.servesCrds" . }}
{{- range .Values.crds.conversionSecrets }}
{{- $namespace := dir . }}
{{- $name := printf "%s:conversion:%s" $.Values.api.name (base .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "pizza.label" $ | nindent 4 }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ base . | quote }}]
    verbs: [get]
  # A CRD's annotation names the Certificate, and that names the Secret.
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  labels:
    {{- include "pizza.label" $ | nindent 4 }}
{{ include "pizza.binding" (dict "root" $ "account" $.Values.serviceAccount.name "kind" "Role" "name" $name) }}
{{- end }}
{{- end }}
