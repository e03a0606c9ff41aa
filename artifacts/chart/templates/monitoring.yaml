{{- include "pizza.api" . -}}
{{- if .Values.monitoring.enabled -}}
{{- $ours := printf `job="%s",namespace="%s"` .Values.api.app .Values.namespace.name -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Values.api.app }}
  {{- include "pizza.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "pizza.label" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      # Prometheus's own account, which may read /metrics wherever it scrapes kube-apiserver.
      bearerTokenFile: /var/run/secrets/kubernetes.io/serviceaccount/token
      # A server that refuses its store still answers, and must not count as up.
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_ready]
          regex: "true"
          action: keep
      tlsConfig:
        serverName: api.{{ .Values.namespace.name }}.svc
        ca:
          secret:
            name: {{ include "pizza.certificateSecret" . }}
            key: ca.crt
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Values.api.app }}
  {{- include "pizza.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: {{ .Values.api.app }}
      rules:
        - alert: PizzaApiserverDown
          expr: absent(up{ {{- $ours -}} } == 1)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No server is ready, so no namespace can finish being deleted. Run pizza-apiserver doctor.
        - alert: PizzaApiserverCertificateExpiring
          expr: apiserver_serving_certificate_expiration_timestamp_seconds{ {{- $ours -}} } - time() < 7 * 86400
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The serving certificate ends within a week, and has not been renewed. Run pizza-apiserver doctor.
        - alert: PizzaApiserverQuotaFilling
          expr: >-
            max(apiserver_storage_size_bytes{ {{- $ours -}} })
            / min(apiserver_storage_quota_bytes{ {{- $ours -}} }) > 0.8
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over 80% of the storage quota is used. Delete objects, or give the store more room.
        - alert: PizzaApiserverErrors
          expr: >-
            sum(rate(apiserver_request_total{ {{- $ours -}} ,resource!="",code=~"5.."}[5m]))
            / sum(rate(apiserver_request_total{ {{- $ours -}} ,resource!=""}[5m])) > 0.05
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: Over 5% of the requests for objects fail. Check the store and the server's log.
{{- end }}
