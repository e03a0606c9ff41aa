{{/*
Works out .Values.api, which is all that the templates in this folder know of the API that is served:

  program         the program's name, which begins those of its environment variables
  version         the default tag of its image
  app             the label app.kubernetes.io/name, and the name of the workload
  name            unique in the cluster: it begins the names of the objects that have no namespace
  labels          on every object
  apiServices     the names of its APIServices
  unserved        those of the versions that it has and does not serve
  memoryLimitMiB  the default limit
  rules           more for the server's ClusterRole
  userRules, controllerRules
                  as in values.yaml
  env, volumeMounts, volumes
                  more for the server and the backup job
  podAnnotations, serviceAnnotations

Every template that renders objects includes this first. It also fills in the defaults that depend on the API.
*/}}
{{- define "pizza.api" -}}
{{- if not .Values.api.app -}}
  {{- $crds := .Values.crds -}}
  {{- $hasCrds := not (empty (or $crds.files $crds.configMaps $crds.names $crds.groups)) -}}
  {{- if and $hasCrds .Values.api }}{{ fail "give either api or crds: a server of CRDs has no other kinds" }}{{ end -}}
  {{- $api := include (ternary "pizza.crdApi" "pizza.typedApi" $hasCrds) . | fromYaml -}}
  {{- $_ := set .Values "api" $api -}}
  {{- $_ = set .Values.namespace "name" (.Values.namespace.name | default $api.name) -}}
  {{- $_ = set .Values.storage.level "hostPath" (.Values.storage.level.hostPath | default (print "/var/lib/" $api.name)) -}}
  {{- $_ = set .Values.resources "memoryLimitMiB" (.Values.resources.memoryLimitMiB | default $api.memoryLimitMiB) -}}
  {{- include "pizza.refuseOtherApi" . -}}
  {{- include "pizza.refuseOtherPlace" . -}}
  {{- include "pizza.refuseMisfit" . -}}
{{- end -}}
{{- end }}

{{- define "pizza.typedApi" -}}
{{- $api := .Values.api | default (.Files.Get "restaurant.yaml" | fromYaml) -}}
{{- $labels := dict "app.kubernetes.io/name" $api.name -}}
{{- merge (dict) $api (dict "program" $api.name "app" $api.name "version" .Chart.AppVersion "labels" $labels "memoryLimitMiB" 1024) | toYaml -}}
{{- end }}

{{/* The name of the variable that stands for a flag. It takes the root and the flag, as in STORE_RECORD. */}}
{{- define "pizza.variable" -}}
{{ (first .).Values.api.program | replace "-" "_" | upper }}_{{ last . }}
{{- end }}

{{/* The cluster's APIServices that the servers have made, or that an earlier release has, as a JSON list. */}}
{{- define "pizza.registered" -}}
{{- $found := list -}}
{{- range (lookup "apiregistration.k8s.io/v1" "APIService" "" "").items -}}
  {{- $isHere := eq (dig "namespace" "" (.spec.service | default dict)) $.Values.namespace.name -}}
  {{- if and $isHere (eq (dig "metadata" "labels" "app.kubernetes.io/name" "" .) $.Values.api.app) -}}
    {{- $found = append $found . -}}
  {{- end -}}
{{- end -}}
{{- toJson $found -}}
{{- end }}

{{/* Empty for false. It takes the root and an object of the cluster. */}}
{{- define "pizza.isOurs" -}}
{{- $release := (first .).Release -}}
{{- $annotations := dig "metadata" "annotations" (dict) (last .) -}}
{{- if and (eq (get $annotations "meta.helm.sh/release-name") $release.Name) (eq (get $annotations "meta.helm.sh/release-namespace") $release.Namespace) }}true{{ end -}}
{{- end }}
