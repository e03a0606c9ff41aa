{{- include "pizza.api" . -}}
{{- if .Values.networkPolicy.enabled -}}
# The installation's pods take connections only on the server's port, and on that of the controller's metrics.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ quote .Values.api.app }}
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "pizza.label" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: https
        - port: metrics
      {{- with .Values.networkPolicy.from }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
