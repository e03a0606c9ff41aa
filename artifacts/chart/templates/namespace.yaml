{{- include "pizza.api" . -}}
{{- $live := lookup "v1" "Namespace" "" .Values.namespace.name -}}
{{- if and .Values.namespace.create (or (not $live) (include "pizza.isOurs" (list . $live))) -}}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.namespace.name | quote }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
    {{- if include "pizza.needsPrivilege" . }}
    # No other level admits a hostPath or the host's network.
    pod-security.kubernetes.io/enforce: privileged
    {{- else }}
    pod-security.kubernetes.io/enforce: restricted
    {{- end }}
  # Volume claims would go with it.
  annotations:
    {{- include "pizza.keep" . | nindent 4 }}
{{- end }}
