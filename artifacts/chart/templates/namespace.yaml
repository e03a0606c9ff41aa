{{- include "pizza.api" . -}}
{{- if .Values.namespace.create -}}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Values.namespace.name | quote }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
    {{- if or (include "pizza.usesHostPath" .) .Values.hostNetwork.enabled }}
    # No other level admits a hostPath or the host's network.
    pod-security.kubernetes.io/enforce: privileged
    {{- else }}
    pod-security.kubernetes.io/enforce: restricted
    {{- end }}
  # Volume claims would go with it.
  annotations:
    {{- include "pizza.keep" . | nindent 4 }}
{{- end }}
