{{/* What the pods of the server, the controller and the backup have in common. */}}

{{- define "pizza.podBasics" -}}
# A Service's variables could be taken for flags.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- with .Values.nodeSelector }}
nodeSelector:
  {{- toYaml . | nindent 2 }}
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
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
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
# Half of the memory limit: objects' bytes and buffers are outside the heap.
- name: NODE_OPTIONS
  value: --max-old-space-size={{ div (int .memoryLimitMiB) 2 }}
{{- end }}

{{/* The store and its record are named in the environment, so that `store` commands run in the pod find them too. */}}
{{- define "pizza.env" -}}
{{ include "pizza.heapEnv" .Values.resources }}
- name: PIZZA_APISERVER_STORE_RECORD
  value: {{ .Values.namespace.name }}/store
- name: PIZZA_APISERVER_STORAGE
{{- if eq .Values.storage.type "level" }}
  value: level:/var/lib/pizza-apiserver/{{ .Values.storage.level.directory }}
{{- else }}
  valueFrom:
    secretKeyRef:
      name: {{ .Values.storage.postgres.secretName | quote }}
      key: url
- name: PIZZA_APISERVER_STORAGE_PASSWORD_FILE
  value: /etc/database/password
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
