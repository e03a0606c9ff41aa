{{/*
All that depends on which API is served is in the folders restaurant and crds. Each has a template that describes its API
in .Values.api, which is all that the templates in this folder know of it:

  app            the label app.kubernetes.io/name, and the name of the workload
  name           unique in the cluster: it begins the names of the objects that have no namespace
  labels         on every object
  apiServices    the names of its APIServices
  selfRegisters  whether the servers create those, and not the chart
  memoryLimitMiB the default limit
  rules          more for the server's ClusterRole
  env, volumeMounts, volumes
                 more for the server and the backup job
  podAnnotations, serviceAnnotations

Every template that renders objects includes this first. It also fills in the defaults that depend on the API.
*/}}
{{- define "pizza.api" -}}
{{- if not .Values.api -}}
  {{- $crds := .Values.crds -}}
  {{- $describe := ternary "pizza.restaurantApi" "pizza.crdApi" (empty (or $crds.files $crds.configMaps $crds.names $crds.groups)) -}}
  {{- $api := include $describe . | fromYaml -}}
  {{- $_ := set .Values "api" $api -}}
  {{- $_ = set .Values.namespace "name" (.Values.namespace.name | default $api.name) -}}
  {{- $_ = set .Values.storage.level "hostPath" (.Values.storage.level.hostPath | default (print "/var/lib/" $api.name)) -}}
  {{- $_ = set .Values.resources "memoryLimitMiB" (.Values.resources.memoryLimitMiB | default $api.memoryLimitMiB) -}}
  {{- include "pizza.refuseOtherApi" . -}}
{{- end -}}
{{- end }}

{{/* `helm upgrade --set` forgets the earlier values, and would replace a server of CRDs with the restaurant. */}}
{{- define "pizza.refuseOtherApi" -}}
{{- if .Release.IsUpgrade -}}
  {{- range without (list "pizza-apiserver" (include "pizza.crdServerName" .)) .Values.api.name -}}
    {{- $role := lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (print . ":server") -}}
    {{- if eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $role) $.Release.Name -}}
      {{- fail (printf "this upgrade would replace %s with %s. Keep the release's values with --reset-then-reuse-values, or install another release" . $.Values.api.name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}
