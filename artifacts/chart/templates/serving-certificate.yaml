{{- include "pizza.api" . -}}
{{- if not .Values.certManager.enabled -}}
# The servers fill it. It is shipped because RBAC cannot limit a create to one name.
# It has no data, not even empty keys: applying this again must leave theirs alone.
apiVersion: v1
kind: Secret
metadata:
  name: serving-certificate
  {{- include "pizza.metadata" . | nindent 2 }}
type: Opaque
{{- end }}
