{{- define "pizza.label" -}}
{{ toYaml .Values.api.labels }}
{{- end }}

{{- define "pizza.serverLabels" -}}
{{ include "pizza.componentLabels" (list . "server") }}
{{- end }}

{{/* It takes the root and the component. */}}
{{- define "pizza.componentLabels" -}}
{{ include "pizza.label" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "pizza.priorityClass" -}}
{{ .Values.priorityClassName | default .Values.api.name | quote }}
{{- end }}

{{- define "pizza.namespace" -}}
namespace: {{ .Values.namespace.name | quote }}
{{- end }}

{{/* What follows the name in the metadata of a namespaced object. */}}
{{- define "pizza.metadata" -}}
{{ include "pizza.namespace" . }}
labels:
  {{- include "pizza.label" . | nindent 2 }}
{{- end }}

{{/* The body of a binding of the role `kind` and `name` to the ServiceAccount `account`. */}}
{{- define "pizza.binding" -}}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .name }}
subjects:
  - kind: ServiceAccount
    {{- include "pizza.namespace" .root | nindent 4 }}
    name: {{ quote .account }}
{{- end }}

{{/* Annotations for what must outlive an uninstall by Helm, Argo CD or Flux. */}}
{{- define "pizza.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Prune=false,Delete=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}

{{- define "pizza.certificateSecret" -}}
{{ ternary "issued-certificate" "serving-certificate" .Values.certManager.enabled }}
{{- end }}

{{/* On the one node of a DaemonSet on level. */}}
{{- define "pizza.storeLabel" -}}
{{ .Values.namespace.name }}/store
{{- end }}

{{/* From here on, each is empty for false. */}}
{{- define "pizza.usesHostPath" -}}
{{ if and (eq .Values.workload "DaemonSet") (eq .Values.storage.type "level") }}true{{ end }}
{{- end }}

{{- define "pizza.isPlaced" -}}
{{ if and (include "pizza.usesHostPath" .) .Values.placement.enabled }}true{{ end }}
{{- end }}

{{- define "pizza.picksNodes" -}}
{{ if or .Values.nodeSelector .Values.affinity }}true{{ end }}
{{- end }}

{{- define "pizza.needsPrivilege" -}}
{{ if or (include "pizza.usesHostPath" .) .Values.hostNetwork.enabled }}true{{ end }}
{{- end }}

{{- define "pizza.isOpenShift" -}}
{{ if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}true{{ end }}
{{- end }}

{{- define "pizza.hasController" -}}
{{- include "pizza.api" . -}}
{{ if and .Values.controller.enabled .Values.api.controllerRules }}true{{ end }}
{{- end }}
