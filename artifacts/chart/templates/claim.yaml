{{/* It takes the root and the size. */}}
{{- define "pizza.claimSpec" -}}
# Not ReadWriteOncePod: the backup job mounts it too.
accessModes: [ReadWriteOnce]
{{- with (first .).Values.storage.level.storageClassName }}
storageClassName: {{ quote . }}
{{- end }}
resources:
  requests:
    storage: {{ last . | quote }}
{{- end -}}

{{/* It takes the cluster's StatefulSet, or nothing. */}}
{{- define "pizza.templateSize" -}}
{{ dig "spec" "volumeClaimTemplates" (list (dict)) . | first | dig "spec" "resources" "requests" "storage" "2Gi" }}
{{- end -}}

{{- include "pizza.api" . -}}
{{- if eq .Values.workload "StatefulSet" -}}
{{- $namespace := .Values.namespace.name -}}
{{- $name := printf "data-%s-0" .Values.api.app -}}
{{- $size := toString .Values.storage.level.size -}}
{{- $live := lookup "v1" "PersistentVolumeClaim" $namespace $name -}}
{{- if or (not $live) (include "pizza.isOurs" (list . $live)) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  {{- include "pizza.metadata" . | nindent 2 }}
  annotations:
    {{- include "pizza.keep" . | nindent 4 }}
spec:
  {{- include "pizza.claimSpec" (list . $size) | nindent 2 }}
{{- else if not (has $size (list $live.spec.resources.requests.storage (include "pizza.templateSize" (lookup "apps/v1" "StatefulSet" $namespace .Values.api.app)))) -}}
  {{- fail (printf `Helm did not make the claim %s, and may not change it. First run: kubectl -n %s patch pvc %s -p '{"spec":{"resources":{"requests":{"storage":"%s"}}}}'` $name $namespace $name $size) -}}
{{- end }}
{{- end }}
