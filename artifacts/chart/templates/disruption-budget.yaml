{{- include "pizza.api" . -}}
{{- if eq .Values.workload "Deployment" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ quote .Values.api.app }}
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "pizza.serverLabels" . | nindent 6 }}
{{- end }}
