{{- if include "pizza.servesCrds" . }}
{{- range $name, $data := .Values.crds.pieces }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote $name }}
  {{- include "pizza.metadata" $ | nindent 2 }}
    app.kubernetes.io/component: crd
  # It may be the cluster's only copy of the CRD, without which the store cannot be served.
  annotations:
    {{- include "pizza.keep" $ | nindent 4 }}
data:
  {{- range $file, $text := $data }}
  {{ quote $file }}: {{ quote $text }}
  {{- end }}
{{- end }}
{{- end }}
