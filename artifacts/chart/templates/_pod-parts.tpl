{{/* What the pods of the server, the controller, the placement and the backup have in common. */}}

{{/* It takes the root, the component and further annotations. */}}
{{- define "pizza.podMetadata" -}}
{{- $root := first . -}}
metadata:
  labels:
    {{- merge (include "pizza.componentLabels" (list $root (index . 1)) | fromYaml) $root.Values.podLabels | toYaml | nindent 4 }}
  {{- with merge (dict) (last . | default dict) $root.Values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* OpenShift gives each namespace's pods IDs of its own, and refuses any other. */}}
{{- define "pizza.podSecurityContext" -}}
{{- $context := .Values.podSecurityContext -}}
{{- range $key := list "runAsUser" "runAsGroup" "fsGroup" -}}
  {{- if and (include "pizza.isOpenShift" $) (eq (get $context $key | int) 65532) }}{{ $context = omit $context $key }}{{ end -}}
{{- end -}}
{{ toYaml $context }}
{{- end }}

{{/* For a pod that needs the store's volume. */}}
{{- define "pizza.podBasicsAtStore" -}}
{{- $label := ternary (dict (include "pizza.storeLabel" .) "true") (dict) (not (empty (include "pizza.isPlaced" .))) -}}
{{ include "pizza.podBasics" (dict "Values" .Values "Capabilities" .Capabilities "pinnedTo" $label) }}
{{- end }}

{{- define "pizza.podBasics" -}}
# A Service's variables could be taken for flags.
enableServiceLinks: false
securityContext:
  {{- include "pizza.podSecurityContext" . | nindent 2 }}
{{- $nodeSelector := merge (dict) (.pinnedTo | default dict) .Values.nodeSelector }}
{{- with $nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- if or .Values.tolerations (eq .Values.workload "DaemonSet") }}
tolerations:
  {{- if eq .Values.workload "DaemonSet" }}
  - key: node-role.kubernetes.io/control-plane
    operator: Exists
  - key: node-role.kubernetes.io/master
    operator: Exists
  - key: CriticalAddonsOnly
    operator: Exists
  {{- end }}
  {{- with .Values.tolerations }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
{{- end }}

{{/* It takes the pods' labels. */}}
{{- define "pizza.spread" -}}
topologySpreadConstraints:
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- $ | nindent 8 }}
  {{- end }}
{{- end }}

{{- define "pizza.image" -}}
{{- $image := .Values.image -}}
{{- $version := ternary (print "@" $image.digest) (print ":" ($image.tag | default .Values.api.version)) (not (empty $image.digest)) -}}
image: {{ print ($image.repository | default .Values.api.program) $version | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
{{- end }}

{{- define "pizza.containerBasics" -}}
{{ include "pizza.image" . }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
{{- end }}

{{/* It takes a `resources` value, as does the next. */}}
{{- define "pizza.resources" -}}
{{- $limit := int .memoryLimitMiB -}}
resources:
  requests:
    cpu: {{ .cpuRequest | quote }}
    memory: {{ min (int .memoryRequestMiB) $limit }}Mi
  limits:
    memory: {{ $limit }}Mi
{{- end }}

{{- define "pizza.heapEnv" -}}
# Half of the memory limit: objects' bytes and buffers are outside the heap. In a container Node would choose a
# young generation so small that a write takes a quarter more CPU.
- name: NODE_OPTIONS
  value: --max-old-space-size={{ div (int .memoryLimitMiB) 2 }} --max-semi-space-size={{ min 16 (div (int .memoryLimitMiB) 64) }}
{{- end }}

{{/* The store and its record are named in the environment, so that `store` commands run in the pod find them too. */}}
{{- define "pizza.env" -}}
{{ include "pizza.heapEnv" .Values.resources }}
- name: {{ include "pizza.variable" (list . "STORE_RECORD") }}
  value: {{ .Values.namespace.name }}/store
- name: {{ include "pizza.variable" (list . "STORAGE") }}
{{- if eq .Values.storage.type "level" }}
  value: level:/var/lib/pizza-apiserver/{{ .Values.storage.level.directory }}
{{- else }}
  valueFrom:
    secretKeyRef:
      name: {{ .Values.storage.postgres.secretName | quote }}
      key: url
- name: {{ include "pizza.variable" (list . "STORAGE_PASSWORD_FILE") }}
  value: /etc/database/password
{{- end }}
{{- if .Values.encryption.secretName }}
- name: {{ include "pizza.variable" (list . "ENCRYPTION_PROVIDER_CONFIG") }}
  value: /etc/encryption/config.yaml
{{- end }}
{{- with concat (.Values.api.env | default list) .Values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "pizza.storeMount" -}}
{{- if eq .Values.storage.type "level" -}}
- name: data
  mountPath: /var/lib/pizza-apiserver
{{- else -}}
- name: database
  mountPath: /etc/database
{{- end }}
{{- end }}

{{/* Empty for a StatefulSet, whose volume comes from its claim template. */}}
{{- define "pizza.storeVolume" -}}
{{- if include "pizza.usesHostPath" . -}}
- name: data
  hostPath:
    path: {{ .Values.storage.level.hostPath | quote }}
    type: DirectoryOrCreate
{{- else if eq .Values.storage.type "postgres" -}}
- name: database
  secret:
    secretName: {{ .Values.storage.postgres.secretName | quote }}
{{- end }}
{{- end }}

{{/* What the server and the backup job mount besides the store. */}}
{{- define "pizza.sharedMounts" -}}
{{- $keys := ternary (list) (list (dict "name" "encryption" "mountPath" "/etc/encryption")) (empty .Values.encryption.secretName) -}}
{{- with concat $keys (.Values.api.volumeMounts | default list) .Values.extraVolumeMounts }}{{ toYaml . }}{{ end -}}
{{- end }}

{{- define "pizza.sharedVolumes" -}}
{{- $secret := .Values.encryption.secretName -}}
{{- $keys := ternary (list) (list (dict "name" "encryption" "secret" (dict "secretName" $secret))) (empty $secret) -}}
{{- with concat $keys (.Values.api.volumes | default list) .Values.extraVolumes }}{{ toYaml . }}{{ end -}}
{{- end }}
