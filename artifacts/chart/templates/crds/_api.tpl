{{- define "pizza.crdServerName" -}}
{{ ternary "" "crd-apiserver-" (hasPrefix "crd-apiserver" .Release.Name) }}{{ .Release.Name | replace "." "-" | trunc 49 | trimSuffix "-" }}
{{- end }}

{{/* Empty for false. */}}
{{- define "pizza.servesCrds" -}}
{{- include "pizza.api" . -}}
{{ if eq .Values.api.app "crd-apiserver" }}true{{ end }}
{{- end }}

{{- define "pizza.crdApi" -}}
{{- include "pizza.findCrds" . -}}
{{- include "pizza.splitCrds" . -}}
{{- $crds := .Values.crds -}}
{{- $name := include "pizza.crdServerName" . -}}
{{- $served := list -}}
{{- $unserved := list -}}
{{- range $crd := $crds.found -}}
  {{- range .spec.versions -}}
    {{- $apiService := printf "%s.%s" .name $crd.spec.group -}}
    {{- if .served }}{{ $served = append $served $apiService }}{{ else }}{{ $unserved = append $unserved $apiService }}{{ end -}}
  {{- end -}}
{{- end -}}

program: pizza-apiserver
version: {{ quote .Chart.AppVersion }}
app: crd-apiserver
name: {{ $name }}
labels:
  app.kubernetes.io/name: crd-apiserver
  app.kubernetes.io/instance: {{ quote .Release.Name }}
apiServices: {{ $served | uniq | sortAlpha | toJson }}
unserved: {{ toJson $unserved }}
# These kinds take objects of 32 MiB.
memoryLimitMiB: 2048
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
env:
  - name: PIZZA_APISERVER_CRD
    value: /etc/crds
volumeMounts:
  - name: crds
    mountPath: /etc/crds
volumes:
  - name: crds
    projected:
      sources:
        {{- range $configMap, $_ := $crds.pieces }}
        - configMap:
            name: {{ quote $configMap }}
        {{- end }}
        {{- range $crds.mounted }}
        - {{ toJson . }}
        {{- end }}
podAnnotations:
  crd-apiserver/checksum: {{ toJson $crds.found | sha256sum | quote }}
serviceAnnotations:
  crd-apiserver/service-account: {{ quote .Values.serviceAccount.name }}
  crd-apiserver/ca-secret: {{ include "pizza.certificateSecret" . }}
{{- end }}

{{/* Sets .Values.crds.pieces: the data of each ConfigMap, by its name. One holds 1 MiB, and a CRD may have half as much again. */}}
{{- define "pizza.splitCrds" -}}
{{- $pieces := dict -}}
{{- range $name := .Values.crds.copied -}}
  {{- $json := get $.Values.crds.found $name | toRawJson -}}
  {{- if le (len $json) 1000000 -}}
    {{- $_ := set $pieces $name (dict (print $name ".json") $json) -}}
  {{- else -}}
    {{- /* At an ASCII character, so that both halves are valid UTF-8. */ -}}
    {{- $middle := div (len $json) 2 | int -}}
    {{- $cut := add $middle (len (splitn "\"" 2 (substr $middle -1 $json))._0) | int -}}
    {{- $_ := set $pieces $name (dict (print $name ".json.part0") (substr 0 $cut $json)) -}}
    {{- $_ = set $pieces (print $name ".part1") (dict (print $name ".json.part1") (substr $cut -1 $json)) -}}
  {{- end -}}
{{- end -}}
{{- $_ := set .Values.crds "pieces" $pieces -}}
{{- end }}
