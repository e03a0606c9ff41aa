{{- if include "pizza.isRestaurant" . }}
{{- $group := include "pizza.group" . }}
{{- range $version, $priority := include "pizza.versions" . | fromYaml }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ $version }}.{{ $group }}
  labels:
    {{- include "pizza.label" $ | nindent 4 }}
  {{- if $.Values.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Values.namespace.name }}/serving-certificate
  {{- end }}
# No caBundle, not even an empty one: applying this again must leave the published one alone.
spec:
  group: {{ $group }}
  version: {{ $version }}
  groupPriorityMinimum: 1000
  versionPriority: {{ $priority }}
  service:
    {{- include "pizza.namespace" $ | nindent 4 }}
    name: api
    port: {{ $.Values.servicePort }}
{{- end }}
{{- end }}
