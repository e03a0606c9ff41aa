{{- define "pizza.group" -}}
restaurant.programming-kubernetes.info
{{- end }}

{{/* Each served version, with its priority. The highest is the preferred one. */}}
{{- define "pizza.versions" -}}
v1alpha1: 15
v1beta1: 20
{{- end }}

{{- define "pizza.restaurantApi" -}}
app: pizza-apiserver
name: pizza-apiserver
labels:
  app.kubernetes.io/name: pizza-apiserver
apiServices:
  {{- range $version, $_ := include "pizza.versions" . | fromYaml }}
  - {{ $version }}.{{ include "pizza.group" $ }}
  {{- end }}
memoryLimitMiB: 1024
{{- end }}

{{/* Empty for false. */}}
{{- define "pizza.isRestaurant" -}}
{{- include "pizza.api" . -}}
{{ if eq .Values.api.app "pizza-apiserver" }}true{{ end }}
{{- end }}

{{- define "pizza.controllerLabels" -}}
{{ include "pizza.label" . }}
app.kubernetes.io/component: controller
{{- end }}
