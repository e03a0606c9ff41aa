{{- include "pizza.api" . -}}
{{- if not .Values.priorityClassName -}}
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: {{ quote .Values.api.name }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
# The highest that is not reserved for the system.
value: 1000000000
description: While this API server is down, no namespace can finish being deleted.
{{- end }}
