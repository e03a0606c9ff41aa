{{- if include "pizza.servesCrds" . }}
{{- range $name, $data := .Values.crds.pieces }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ quote $name }}
  {{- include "pizza.metadata" $ | nindent 2 }}
    app.kubernetes.io/component: crd
  # After a move it is the cluster's only copy of the CRD, and the store cannot be served without it.
  annotations:
    {{- include "pizza.keep" $ | nindent 4 }}
data:
  {{- range $file, $text := $data }}
  {{ quote $file }}: {{ quote $text }}
  {{- end }}
{{- end }}
{{- end }}
