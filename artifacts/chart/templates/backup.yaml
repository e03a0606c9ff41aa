{{- include "pizza.api" . -}}
{{- $backup := .Values.backup -}}
{{- $isOnLevel := eq .Values.storage.type "level" -}}
# The job reports here. Applying this again leaves its keys alone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
data:
  maxAge: {{ quote $backup.maxAge }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
rules:
  # A backup fails unless it is of the store that is recorded here.
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [store]
    verbs: [get]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [backup]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
{{ include "pizza.binding" (dict "root" . "account" "backup" "kind" "Role" "name" "backup") }}
---
# The commands of `maintain` make their Jobs from this one's pod, so it is here even if it is suspended.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  schedule: {{ quote $backup.schedule }}
  suspend: {{ not $backup.enabled }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # A job that cannot be scheduled would otherwise hold up all later ones.
      activeDeadlineSeconds: 14400
      template:
        {{- include "pizza.podMetadata" (list . "backup" (dict)) | nindent 8 }}
        spec:
          restartPolicy: Never
          serviceAccountName: backup
          {{- include "pizza.podBasicsAtStore" . | nindent 10 }}
          {{- if $isOnLevel }}
          # The server holds the store's lock, and sends the backup over a socket in the store's directory.
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels:
                      {{- include "pizza.serverLabels" . | nindent 22 }}
          {{- end }}
          containers:
            - name: backup
              {{- include "pizza.containerBasics" . | nindent 14 }}
              {{- include "pizza.resources" (merge (dict "memoryRequestMiB" 128) .Values.resources) | nindent 14 }}
              args: [job, backup]
              envFrom:
                - secretRef:
                    name: {{ quote $backup.secretName }}
                    optional: true
              env:
                - name: {{ include "pizza.variable" (list . "BACKUP_RECORD") }}
                  value: {{ .Values.namespace.name }}/backup
                - name: {{ include "pizza.variable" (list . "BACKUP_KEEP") }}
                  value: {{ $backup.keep | int | quote }}
                {{- if or $backup.claimName $isOnLevel }}
                - name: {{ include "pizza.variable" (list . "BACKUP_DIRECTORY") }}
                  value: {{ ternary "/var/lib/pizza-apiserver/backups" "/backups" (empty $backup.claimName) }}
                {{- end }}
                {{- with $backup.url }}
                - name: BACKUP_URL
                  value: {{ quote . }}
                {{- end }}
                {{- include "pizza.env" . | nindent 16 }}
              volumeMounts:
                {{- include "pizza.storeMount" . | nindent 16 }}
                {{- if $backup.claimName }}
                - name: backups
                  mountPath: /backups
                {{- end }}
                {{- with include "pizza.sharedMounts" . }}
                {{- . | nindent 16 }}
                {{- end }}
          volumes:
            {{- if eq .Values.workload "StatefulSet" }}
            - name: data
              persistentVolumeClaim:
                claimName: data-{{ .Values.api.app }}-0
            {{- else }}
            {{- include "pizza.storeVolume" . | nindent 12 }}
            {{- end }}
            {{- with $backup.claimName }}
            - name: backups
              persistentVolumeClaim:
                claimName: {{ quote . }}
            {{- end }}
            {{- with include "pizza.sharedVolumes" . }}
            {{- . | nindent 12 }}
            {{- end }}
