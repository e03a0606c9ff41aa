{{/* What Helm refuses before it changes anything. `helm template` cannot look into a cluster, and so refuses little. */}}

{{/* `helm upgrade --set` forgets the earlier values, and would replace the release's API with the restaurant. */}}
{{- define "pizza.refuseOtherApi" -}}
{{- if .Release.IsUpgrade -}}
  {{- range (lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" "").items -}}
    {{- $name := trimSuffix ":server" .metadata.name -}}
    {{- if and (hasSuffix ":server" .metadata.name) (include "pizza.isOurs" (list $ .)) (ne $name $.Values.api.name) -}}
      {{- fail (printf "this upgrade would replace %s with %s. Keep the release's values with --reset-then-reuse-values, or install another release" $name $.Values.api.name) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{/* Forgotten values would also part the server from its store, or from its APIServices, and leave the API down. */}}
{{- define "pizza.refuseOtherPlace" -}}
{{- if .Release.IsUpgrade -}}
  {{- $namespace := .Values.namespace.name -}}
  {{- $keep := "Keep the release's values with --reset-then-reuse-values" -}}
  {{- $binding := lookup "rbac.authorization.k8s.io/v1" "ClusterRoleBinding" "" (print .Values.api.name ":server") -}}
  {{- $was := dig "subjects" (list (dict)) $binding | first | dig "namespace" $namespace -}}
  {{- if ne $was $namespace -}}
    {{- fail (printf "this upgrade would move the server from the namespace %s to %s. %s, or uninstall first" $was $namespace $keep) -}}
  {{- end -}}

  {{- if dig "data" "id" "" (lookup "v1" "ConfigMap" $namespace "store") -}}
    {{- $onLevel := dict "DaemonSet" "a node's disk" "StatefulSet" "a volume claim" -}}
    {{- $wanted := ternary (get $onLevel .Values.workload) "PostgreSQL" (eq .Values.storage.type "level") -}}
    {{- range $kind := list "DaemonSet" "StatefulSet" "Deployment" -}}
      {{- with lookup "apps/v1" $kind $namespace $.Values.api.app -}}
        {{- $place := get $onLevel $kind -}}
        {{- range (first .spec.template.spec.containers).env -}}
          {{- if and .valueFrom (eq .name (include "pizza.variable" (list $ "STORAGE"))) }}{{ $place = "PostgreSQL" }}{{ end -}}
        {{- end -}}
        {{- if ne $place $wanted -}}
          {{- $cure := printf "take a backup, run \"kubectl -n %s delete %s %s\", upgrade, and restore the backup" $namespace (lower $kind) $.Values.api.app -}}
          {{- if eq $wanted "PostgreSQL" }}{{ $cure = printf "first run \"%s maintain move-to-postgres\"" $.Values.api.program }}{{ end -}}
          {{- if eq $place "PostgreSQL" }}{{ $keep = print $keep ", and set storage.type=postgres" }}{{ end -}}
          {{- fail (printf "the store is on %s, and this upgrade would look for it on %s. %s. To move it, %s" $place $wanted $keep $cure) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- end }}

{{- define "pizza.refuseMisfit" -}}
{{- $namespace := .Values.namespace.name -}}
{{- $live := lookup "v1" "Namespace" "" $namespace -}}
{{- $level := dig "metadata" "labels" "pod-security.kubernetes.io/enforce" "privileged" $live -}}
{{- if and (include "pizza.needsPrivilege" .) (ne $level "privileged") (not (include "pizza.isOurs" (list . $live))) -}}
  {{- fail (printf "the namespace %s admits only %s pods. Use --set workload=StatefulSet, or run: kubectl label --overwrite namespace %s pod-security.kubernetes.io/enforce=privileged" $namespace $level $namespace) -}}
{{- end -}}

{{- if and (include "pizza.usesHostPath" .) (include "pizza.isOpenShift" .) -}}
  {{- fail "OpenShift's restricted-v2 admits no hostPath. Use --set workload=StatefulSet, or PostgreSQL" -}}
{{- end -}}

{{- $isConnected := lookup "v1" "Namespace" "" "kube-system" -}}
{{- $storeNode := dict -}}
{{- if include "pizza.isPlaced" . -}}
  {{- with dig "data" "node" "" (lookup "v1" "ConfigMap" $namespace "store") -}}
    {{- $storeNode = lookup "v1" "Node" "" . -}}
  {{- end -}}
{{- end -}}
{{- if $storeNode -}}
  {{- range $key, $value := .Values.nodeSelector -}}
    {{- if ne (dig "metadata" "labels" $key "(none)" $storeNode) (toString $value) -}}
      {{- fail (printf "the store is on the disk of the node %s, which lacks the label %s=%v of nodeSelector. Label that node, or change nodeSelector" $storeNode.metadata.name $key $value) -}}
    {{- end -}}
  {{- end -}}
{{- else if and $isConnected (eq .Values.workload "DaemonSet") (not (include "pizza.picksNodes" .)) -}}
  {{- $fit := list -}}
  {{- range (lookup "v1" "Node" "" "").items -}}
    {{- $labels := .metadata.labels | default dict -}}
    {{- if or (hasKey $labels "node-role.kubernetes.io/control-plane") (and (include "pizza.isPlaced" $) (hasKey $labels (include "pizza.storeLabel" $))) -}}
      {{- $fit = append $fit .metadata.name -}}
    {{- end -}}
  {{- end -}}
  {{- if not $fit -}}
    {{- $cure := ternary "A worker's disk goes when the worker is replaced, so use --set workload=StatefulSet" "Use --set workload=Deployment" (eq .Values.storage.type "level") -}}
    {{- fail (printf "the cluster has no control-plane node for the DaemonSet. %s, or pick nodes with nodeSelector" $cure) -}}
  {{- end -}}
{{- end -}}
{{- end }}
