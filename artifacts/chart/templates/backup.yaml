{{- define "pizza.prune" -}}
{{ include "pizza.containerBasics" . }}
{{ include "pizza.resources" .Values.resources }}
args:
  - store
  - prune
  - /backups
  - --keep={{ .Values.backup.keep | int }}
  - '--match=^backup-\d+-\w+\.backup$'
volumeMounts:
  - name: backups
    mountPath: /backups
{{- end -}}

{{- include "pizza.api" . -}}
{{- if .Values.backup.enabled -}}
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
{{ include "pizza.binding" (dict "root" . "account" "backup" "kind" "Role" "name" "backup") }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: backup
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  schedule: {{ .Values.backup.schedule | quote }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      # A job that cannot be scheduled would otherwise hold up all later ones.
      activeDeadlineSeconds: 3600
      template:
        metadata:
          labels:
            {{- include "pizza.label" . | nindent 12 }}
            app.kubernetes.io/component: backup
        spec:
          restartPolicy: Never
          serviceAccountName: backup
          {{- include "pizza.podBasics" . | nindent 10 }}
          {{- if eq .Values.storage.type "level" }}
          # The server holds the store's lock, and sends the backup over a socket in the store's directory.
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels:
                      {{- include "pizza.serverLabels" . | nindent 22 }}
          {{- end }}
          initContainers:
            # A backup of a store with a damaged object is written, and then fails. Those must not fill the volume.
            - name: prune-first
              {{- include "pizza.prune" . | nindent 14 }}
            - name: backup
              {{- include "pizza.containerBasics" . | nindent 14 }}
              {{- include "pizza.resources" .Values.resources | nindent 14 }}
              args: [store, backup, "/backups/$(POD_NAME).backup"]
              env:
                - name: POD_NAME
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.name
                {{- include "pizza.env" . | nindent 16 }}
              volumeMounts:
                {{- include "pizza.storeMount" . | nindent 16 }}
                  {{- /* So that the job never takes level's lock from a server that is restarting. */}}
                  readOnly: true
                - name: backups
                  mountPath: /backups
                {{- with concat (.Values.api.volumeMounts | default list) .Values.extraVolumeMounts }}
                {{- toYaml . | nindent 16 }}
                {{- end }}
          containers:
            # It runs only after a backup has succeeded, and leaves alone the files that this CronJob did not name.
            - name: prune
              {{- include "pizza.prune" . | nindent 14 }}
          volumes:
            {{- if eq .Values.workload "StatefulSet" }}
            - name: data
              persistentVolumeClaim:
                claimName: data-{{ .Values.api.app }}-0
            {{- else }}
            {{- include "pizza.storeVolume" . | nindent 12 }}
            {{- end }}
            - name: backups
              persistentVolumeClaim:
                claimName: {{ .Values.backup.claimName | quote }}
            {{- with concat (.Values.api.volumes | default list) .Values.extraVolumes }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
{{- end }}
