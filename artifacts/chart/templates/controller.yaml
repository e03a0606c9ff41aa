{{- if include "pizza.hasController" . -}}
{{- $labels := include "pizza.componentLabels" (list . "controller") -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Values.api.name }}-controller
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  # A pod is ready while it waits for the Lease, so the new one can start first.
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    {{- include "pizza.podMetadata" (list . "controller" (dict)) | nindent 4 }}
    spec:
      serviceAccountName: controller
      priorityClassName: {{ include "pizza.priorityClass" . }}
      {{- include "pizza.podBasics" . | nindent 6 }}
      {{- include "pizza.spread" $labels | nindent 6 }}
      containers:
        - name: controller
          {{- include "pizza.containerBasics" . | nindent 10 }}
          {{- include "pizza.resources" .Values.controller.resources | nindent 10 }}
          args:
            - controller
            - --leader-elect-resource-namespace={{ .Values.namespace.name }}
            - --leader-elect-resource-name={{ .Values.api.name }}-controller
            - --health-probe-bind-address=:8081
            - --metrics-bind-address=:8080
            {{- range .Values.controller.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            {{- include "pizza.heapEnv" .Values.controller.resources | nindent 12 }}
          ports:
            - name: health
              containerPort: 8081
            - name: metrics
              containerPort: 8080
          # Five minutes, for a node that starts many pods at once.
          startupProbe:
            httpGet: { port: health, path: /healthz }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { port: health, path: /healthz }
            periodSeconds: 10
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { port: health, path: /readyz }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 3
{{- if .Values.monitoring.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Values.api.name }}-controller
  {{- include "pizza.metadata" . | nindent 2 }}
    {{- with .Values.monitoring.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- $labels | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}
{{- end }}
