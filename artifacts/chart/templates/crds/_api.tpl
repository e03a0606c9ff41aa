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
{{- $namespace := .Values.namespace.name | default $name -}}

{{- /* The servers also remove the APIService of a version that is no longer served. */ -}}
{{- $served := list -}}
{{- $managed := list -}}
{{- range $crd := $crds.found -}}
  {{- range .spec.versions -}}
    {{- $managed = append $managed (printf "%s.%s" .name $crd.spec.group) -}}
    {{- if .served }}{{ $served = append $served (last $managed) }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- range (lookup "apiregistration.k8s.io/v1" "APIService" "" "").items -}}
  {{- if eq (dig "metadata" "labels" "app.kubernetes.io/instance" "" .) $.Release.Name -}}
    {{- if eq (dig "namespace" "" (.spec.service | default dict)) $namespace }}{{ $managed = append $managed .metadata.name }}{{ end -}}
  {{- end -}}
{{- end -}}
{{- $served = $served | uniq | sortAlpha -}}

app: crd-apiserver
name: {{ $name }}
labels:
  app.kubernetes.io/name: crd-apiserver
  app.kubernetes.io/instance: {{ quote .Release.Name }}
apiServices: {{ toJson $served }}
# Helm must not own them: they are kube-apiserver's until the group has moved in, and again once it has moved out.
selfRegisters: true
# These kinds take objects of 32 MiB.
memoryLimitMiB: 2048
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [get, list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: {{ $managed | uniq | sortAlpha | toJson }}
    verbs: [create, patch, delete]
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
  crd-apiserver/api-services: {{ join "," $served | quote }}
  crd-apiserver/service-account: server
  crd-apiserver/ca-secret: {{ include "pizza.certificateSecret" . }}
  {{- if .Values.certManager.enabled }}
  # The servers copy it to the APIServices.
  cert-manager.io/inject-ca-from: {{ $namespace }}/serving-certificate
  {{- end }}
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
