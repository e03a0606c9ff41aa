{{- include "pizza.api" . -}}
{{- if .Values.monitoring.enabled -}}
{{- $ours := printf `job="%s",namespace="%s"` .Values.api.app .Values.namespace.name -}}
{{- $reader := print .Values.api.name ":metrics" -}}
{{- $alert := .Values.api.program | replace "-" "_" | camelcase -}}
{{- $doctor := printf "Run %s doctor." .Values.api.program -}}
# Prometheus scrapes as this account. OpenShift's does not lend its own token.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: metrics
  {{- include "pizza.metadata" . | nindent 2 }}
---
apiVersion: v1
kind: Secret
metadata:
  name: metrics-token
  {{- include "pizza.metadata" . | nindent 2 }}
  annotations:
    kubernetes.io/service-account.name: metrics
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $reader }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
rules:
  - nonResourceURLs: [/metrics]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $reader }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
{{ include "pizza.binding" (dict "root" . "account" "metrics" "kind" "ClusterRole" "name" $reader) }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: dashboard
  {{- include "pizza.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.dashboardLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  {{- $dashboard := .Files.Get "dashboard.json" | replace "$namespace" .Values.namespace.name | mustFromJson }}
  {{- $own := dict "title" .Values.api.name "uid" (sha256sum .Values.api.name | trunc 16) }}
  {{ .Values.api.name }}.json: {{ merge $own $dashboard | toRawJson | quote }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ quote .Values.api.app }}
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
      authorization:
        credentials:
          name: metrics-token
          key: token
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
  name: {{ quote .Values.api.app }}
  {{- include "pizza.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: {{ quote .Values.api.app }}
      rules:
        - alert: {{ $alert }}Down
          expr: absent(up{ {{- $ours -}} } == 1)
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: No server is ready, so no namespace can finish being deleted. {{ $doctor }}
        - alert: {{ $alert }}CertificateExpiring
          expr: apiserver_serving_certificate_expiration_timestamp_seconds{ {{- $ours -}} } - time() < 7 * 86400
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The serving certificate ends within a week, and has not been renewed. {{ $doctor }}
        - alert: {{ $alert }}QuotaFilling
          expr: >-
            max(apiserver_storage_size_bytes{ {{- $ours -}} })
            / min(apiserver_storage_quota_bytes{ {{- $ours -}} }) > 0.8
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over 80% of the storage quota is used. Delete objects, or give the store more room.
        - alert: {{ $alert }}Errors
          expr: >-
            sum(rate(apiserver_request_total{ {{- $ours -}} ,resource!="",code=~"5.."}[5m]))
            / sum(rate(apiserver_request_total{ {{- $ours -}} ,resource!=""}[5m])) > 0.05
          for: 10m
          labels:
            severity: critical
          annotations:
            summary: Over 5% of the requests for objects fail. Check the store and the server's log.
        - alert: {{ $alert }}StoreUnavailable
          expr: >-
            min(apiserver_storage_available{ {{- $ours -}} }) == 0
          for: 5m
          labels:
            severity: critical
          annotations:
            summary: A server cannot read, write or decrypt its store. Check the store and the server's log.
        - alert: {{ $alert }}StoreSlow
          expr: >-
            histogram_quantile(0.99, sum by (le)
            (rate(apiserver_storage_operation_duration_seconds_bucket{ {{- $ours -}} ,operation="commit"}[5m]))) > 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Over 1% of the store's commits take more than a second. Check its disk or its database.
        - alert: {{ $alert }}BackupStale
          expr: >-
            max(apiserver_backup_problem{ {{- $ours -}} ,problem="stale"}) == 1
          for: 15m
          labels:
            severity: critical
          annotations:
            summary: The newest backup is too old. {{ $doctor }}
        - alert: {{ $alert }}BackupFailed
          expr: >-
            max(apiserver_backup_problem{ {{- $ours -}} ,problem="failed"}) == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: The last backup has failed. {{ $doctor }}
        - alert: {{ $alert }}BackupSharesDisk
          expr: >-
            max(apiserver_backup_problem{ {{- $ours -}} ,problem="shares_disk"}) == 1
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: Backups are on the store's own disk, and would be lost with it. Set backup.url.
{{- end }}
