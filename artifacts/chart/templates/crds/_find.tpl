{{/*
Finds the CRDs that the values name, and sets in .Values.crds:

  found   each CRD, by its name
  copied  the names of those that the release keeps in ConfigMaps of its own
  mounted the projections of the user's ConfigMaps

A template returns only text, so the others here add to the dictionary `into`.
*/}}
{{- define "pizza.findCrds" -}}
{{- $crds := .Values.crds -}}
{{- $namespace := .Values.namespace.name | default (include "pizza.crdServerName" .) -}}
{{- $found := dict -}}

{{- $mounted := list -}}
{{- range $name := $crds.configMaps -}}
  {{- $items := list -}}
  {{- range $key, $text := (lookup "v1" "ConfigMap" $namespace $name).data -}}
    {{- include "pizza.crdsInText" (dict "into" $found "text" $text "source" (printf "the key %s of the ConfigMap %s" $key $name)) -}}
    {{- $items = append $items (dict "key" $key "path" (printf "%s_%s.yaml" $name $key)) -}}
  {{- else -}}
    {{- fail (printf "crds.configMaps: found no ConfigMap %s/%s with data" $namespace $name) -}}
  {{- end -}}
  {{- $mounted = append $mounted (dict "configMap" (dict "name" $name "items" $items)) -}}
{{- end -}}
{{- $theirs := keys $found -}}

{{- range $key, $text := $crds.files -}}
  {{- include "pizza.crdsInText" (dict "into" $found "text" $text "source" (print "crds.files." $key)) -}}
{{- end -}}

{{- if or $crds.names $crds.groups -}}
  {{- /* Once a group has moved its CRDs may be deleted, and the copies then stand for them. */ -}}
  {{- $known := dict -}}
  {{- include "pizza.copiedCrds" (dict "into" $known "namespace" $namespace) -}}
  {{- include "pizza.installedCrds" (dict "into" $known "names" $crds.names "groups" $crds.groups) -}}
  {{- $groups := list -}}
  {{- range $name, $crd := $known -}}
    {{- if and (not (hasKey $found $name)) (or (has $name $crds.names) (has $crd.spec.group $crds.groups)) -}}
      {{- $_ := set $found $name $crd -}}
    {{- end -}}
  {{- end -}}
  {{- range $found }}{{ $groups = append $groups .spec.group }}{{ end -}}
  {{- $unseen := "is neither in the cluster nor in an earlier release. \"helm template\" and Argo CD cannot look there: give them crds.files" -}}
  {{- range $crds.names -}}
    {{- if not (hasKey $found .) }}{{ fail (printf "crds.names: the CRD %s %s" . $unseen) }}{{ end -}}
  {{- end -}}
  {{- range $crds.groups -}}
    {{- if not (has . $groups) }}{{ fail (printf "crds.groups: a CRD of %s %s" . $unseen) }}{{ end -}}
  {{- end -}}
{{- end -}}

{{- $copied := list -}}
{{- range $name, $_ := $found }}{{ if not (has $name $theirs) }}{{ $copied = append $copied $name }}{{ end }}{{ end -}}
{{- $_ := set $crds "found" $found -}}
{{- $_ = set $crds "copied" $copied -}}
{{- $_ = set $crds "mounted" $mounted -}}
{{- end }}

{{/* A file as projects ship it: several documents, Lists, JSON, and other kinds among the CRDs. */}}
{{- define "pizza.crdsInText" -}}
{{- $before := len .into -}}
{{- range regexSplit "(?m)^---([ \t]+#.*|[ \t]*)\r?$" .text -1 -}}
  {{- $document := fromYaml . -}}
  {{- with $document.Error }}{{ fail (printf "%s: %s. Give a file of YAML or JSON with --set-file" $.source .) }}{{ end -}}
  {{- range $document.items | default (list $document) -}}
    {{- if eq (toString .kind) "CustomResourceDefinition" -}}
      {{- $name := dig "metadata" "name" "" . -}}
      {{- if not (and $name (dig "spec" "group" "" .) (dig "spec" "versions" "" .)) -}}
        {{- fail (printf "%s: a CRD needs metadata.name, spec.group and spec.versions" $.source) -}}
      {{- end -}}
      {{- if hasKey $.into $name }}{{ fail (printf "%s: the CRD %s is given twice" $.source $name) }}{{ end -}}
      {{- include "pizza.addCrd" (dict "into" $.into "crd" .) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- if eq (len .into) $before }}{{ fail (printf "%s holds no CRD" .source) }}{{ end -}}
{{- end }}

{{- define "pizza.copiedCrds" -}}
{{- $files := dict -}}
{{- range (lookup "v1" "ConfigMap" .namespace "").items -}}
  {{- if eq (dig "metadata" "labels" "app.kubernetes.io/component" "" .) "crd" }}{{ $_ := merge $files .data }}{{ end -}}
{{- end -}}
{{- range $file, $text := $files -}}
  {{- if hasSuffix ".part0" $file }}{{ $text = print $text (get $files (print (trimSuffix "0" $file) "1")) }}{{ end -}}
  {{- if not (hasSuffix ".part1" $file) }}{{ include "pizza.addCrd" (dict "into" $.into "crd" (mustFromJson $text)) }}{{ end -}}
{{- end -}}
{{- end }}

{{- define "pizza.installedCrds" -}}
{{- $installed := list -}}
{{- if .groups -}}
  {{- $installed = (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "").items -}}
{{- else -}}
  {{- range .names }}{{ $installed = append $installed (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .) }}{{ end -}}
{{- end -}}
{{- range $installed -}}
  {{- $versions := list -}}
  {{- range (.spec).versions }}{{ $versions = append $versions .name }}{{ end -}}
  {{- /* A move that is under way has added that version, and changed the conversion. */ -}}
  {{- if and . (not (has "zz-etcd" $versions)) }}{{ include "pizza.addCrd" (dict "into" $.into "crd" .) }}{{ end -}}
{{- end -}}
{{- end }}

{{/* Leaves out what the cluster added, so that the same CRD never restarts the pods. */}}
{{- define "pizza.addCrd" -}}
{{- $metadata := pick .crd.metadata "name" "labels" -}}
{{- with omit (.crd.metadata.annotations | default dict) "kubectl.kubernetes.io/last-applied-configuration" -}}
  {{- $_ := set $metadata "annotations" . -}}
{{- end -}}
{{- $_ := set .into $metadata.name (set (pick .crd "apiVersion" "kind" "spec") "metadata" $metadata) -}}
{{- end }}
