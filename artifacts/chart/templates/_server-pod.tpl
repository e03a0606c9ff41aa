{{- define "pizza.serverPod" -}}
{{- $namespace := .Values.namespace.name -}}
{{- $port := ternary .Values.hostNetwork.port .Values.port .Values.hostNetwork.enabled | int -}}
{{- $usesHostPath := include "pizza.usesHostPath" . -}}
{{- $annotations := merge (dict) (.Values.api.podAnnotations | default dict) -}}
{{- if .Values.tracing.endpoint -}}
  {{- $tracing := merge (dict "apiVersion" "apiserver.config.k8s.io/v1" "kind" "TracingConfiguration") .Values.tracing -}}
  {{- /* The pod mounts it as a file, and so restarts when it changes. */ -}}
  {{- $_ := set $annotations "apiserver/tracing" (toJson $tracing) -}}
{{- end -}}
{{ include "pizza.podMetadata" (list . "server" $annotations) }}
spec:
  serviceAccountName: {{ quote .Values.serviceAccount.name }}
  priorityClassName: {{ include "pizza.priorityClass" . }}
  # The shutdown delay, a minute for the requests in flight, and time to flush the audit log and close the store.
  terminationGracePeriodSeconds: 90
  {{- include "pizza.podBasicsAtStore" . | nindent 2 }}
  {{- if .Values.hostNetwork.enabled }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- end }}
  {{- if .Values.affinity }}
  affinity:
    {{- toYaml .Values.affinity | nindent 4 }}
  {{- else if and (eq .Values.workload "DaemonSet") (not .Values.nodeSelector) (not (include "pizza.isPlaced" .)) }}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          # The label's value is "" under kubeadm and "true" under k3s.
          - matchExpressions:
              - key: node-role.kubernetes.io/control-plane
                operator: Exists
  {{- end }}
  {{- if .Values.topologySpreadConstraints }}
  topologySpreadConstraints:
    {{- toYaml .Values.topologySpreadConstraints | nindent 4 }}
  {{- else if eq .Values.workload "Deployment" }}
  {{- include "pizza.spread" (include "pizza.serverLabels" .) | nindent 2 }}
  {{- end }}
  {{- if $usesHostPath }}
  initContainers:
    # The kubelet makes a hostPath as root, and fsGroup does not apply to it.
    - name: own-data
      {{- include "pizza.image" . | nindent 6 }}
      command:
        - node
        - --eval
        - |
          const [, dir, uid, gid] = process.argv;
          function give(file) {
            const stats = fs.lstatSync(file);
            if (file !== dir && stats.uid === Number(uid)) return;
            if (stats.isDirectory()) {
              // With no capability but CHOWN, root can change the mode of, and look into, only what it owns.
              fs.chownSync(file, 0, 0);
              fs.chmodSync(file, 0o700);
              for (const name of fs.readdirSync(file)) give(path.join(file, name));
            }
            fs.lchownSync(file, Number(uid), Number(gid));
          }
          give(dir);
      args:
        - /var/lib/pizza-apiserver
        - {{ .Values.podSecurityContext.runAsUser | default 65532 | int | quote }}
        - {{ .Values.podSecurityContext.runAsGroup | default 65532 | int | quote }}
      securityContext:
        runAsNonRoot: false
        runAsUser: 0
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        capabilities:
          drop: [ALL]
          add: [CHOWN]
      {{- include "pizza.resources" .Values.resources | nindent 6 }}
      volumeMounts:
        {{- include "pizza.storeMount" . | nindent 8 }}
  {{- end }}
  containers:
    - name: server
      {{- include "pizza.containerBasics" . | nindent 6 }}
      {{- include "pizza.resources" .Values.resources | nindent 6 }}
      args:
        - serve
        - --secure-port={{ $port }}
        {{- if .Values.certManager.enabled }}
        - --tls-cert-file=/etc/serving-certificate/tls.crt
        - --tls-private-key-file=/etc/serving-certificate/tls.key
        {{- else }}
        - --serving-secret={{ $namespace }}/serving-certificate
        - --serving-service={{ $namespace }}/api
        {{- end }}
        - --register-service={{ $namespace }}/api
        - --register-owner={{ .Values.api.name }}:server
        - --store-record={{ $namespace }}/store
        {{- if .Values.backup.enabled }}
        - --backup-record={{ $namespace }}/backup
        {{- end }}
        {{- if .Values.tracing.endpoint }}
        - --tracing-config-file=/etc/tracing/config.json
        {{- end }}
        {{- if $usesHostPath }}
        - --node-name=$(NODE_NAME)
        # The node needs its disk too.
        - --storage-quota-percent=50
        {{- end }}
        {{- with .Values.storage.quota }}
        - --storage-quota={{ . }}
        {{- end }}
        {{- with .Values.storage.namespaceQuota }}
        - --namespace-storage-quota={{ . }}
        {{- end }}
        - --storage-cache-size={{ div (int .Values.resources.memoryLimitMiB) 4 }}Mi
        {{- /* A lone server has nobody to hand over to, so a delay would only lengthen the outage. */}}
        {{- if eq .Values.storage.type "postgres" }}
        - --shutdown-delay-duration=5s
        {{- end }}
        {{- range .Values.extraArgs }}
        - {{ quote . }}
        {{- end }}
      env:
        {{- if $usesHostPath }}
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        {{- end }}
        {{- include "pizza.env" . | nindent 8 }}
      ports:
        - name: https
          containerPort: {{ $port }}
      # The port opens once the store is open. Upgrading its format, or counting it again after damage, may take minutes.
      startupProbe:
        httpGet: { scheme: HTTPS, port: https, path: /livez }
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 150
      livenessProbe:
        httpGet: { scheme: HTTPS, port: https, path: /livez }
        periodSeconds: 10
        timeoutSeconds: 10
        failureThreshold: 6
      readinessProbe:
        httpGet: { scheme: HTTPS, port: https, path: /readyz }
        periodSeconds: 2
        timeoutSeconds: 5
        failureThreshold: 3
      volumeMounts:
        {{- include "pizza.storeMount" . | nindent 8 }}
        {{- if .Values.certManager.enabled }}
        - name: serving-certificate
          mountPath: /etc/serving-certificate
        {{- end }}
        {{- if .Values.tracing.endpoint }}
        - name: tracing
          mountPath: /etc/tracing
        {{- end }}
        {{- with include "pizza.sharedMounts" . }}
        {{- . | nindent 8 }}
        {{- end }}
    {{- with .Values.sidecars }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with include "pizza.serverVolumes" . | trim }}
  volumes:
    {{- . | nindent 4 }}
  {{- end }}
{{- end }}

{{- define "pizza.serverVolumes" -}}
{{ include "pizza.storeVolume" . }}
{{- if .Values.certManager.enabled }}
- name: serving-certificate
  secret:
    secretName: {{ include "pizza.certificateSecret" . }}
{{- end }}
{{- if .Values.tracing.endpoint }}
- name: tracing
  downwardAPI:
    items:
      - path: config.json
        fieldRef:
          fieldPath: metadata.annotations['apiserver/tracing']
{{- end }}
{{ include "pizza.sharedVolumes" . }}
{{- end }}

{{- define "pizza.rollingUpdate" -}}
type: RollingUpdate
rollingUpdate:
  {{- if or (eq .Values.storage.type "level") .Values.hostNetwork.enabled }}
  # The old pod goes first: it holds the {{ ternary "store's lock" "host's port" (eq .Values.storage.type "level") }}.
  maxSurge: 0
  maxUnavailable: 1
  {{- else }}
  maxSurge: 1
  maxUnavailable: 0
  {{- end }}
{{- end }}
