{{- define "pizza.serverPod" -}}
{{- $namespace := .Values.namespace.name -}}
{{- $port := ternary .Values.hostNetwork.port .Values.port .Values.hostNetwork.enabled | int -}}
{{- $usesHostPath := include "pizza.usesHostPath" . -}}
metadata:
  labels:
    {{- include "pizza.serverLabels" . | nindent 4 }}
  {{- with .Values.api.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: server
  priorityClassName: {{ include "pizza.priorityClass" . }}
  # The shutdown delay, a minute for the requests in flight, and time to flush the audit log and close the store.
  terminationGracePeriodSeconds: 90
  {{- include "pizza.podBasics" . | nindent 2 }}
  {{- if .Values.hostNetwork.enabled }}
  hostNetwork: true
  dnsPolicy: ClusterFirstWithHostNet
  {{- end }}
  {{- if and (eq .Values.workload "DaemonSet") (not .Values.nodeSelector) }}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          # The label's value is "" under kubeadm and "true" under k3s.
          - matchExpressions:
              - key: node-role.kubernetes.io/control-plane
                operator: Exists
  {{- end }}
  {{- if eq .Values.workload "Deployment" }}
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
          const [, dir] = process.argv;
          // With no capability but CHOWN, root can change the mode only of what it owns.
          fs.chownSync(dir, 0, 0);
          fs.chmodSync(dir, 0o700);
          fs.chownSync(dir, 65532, 65532);
      args: [/var/lib/pizza-apiserver]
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
        {{- if .Values.api.selfRegisters }}
        - --register-service={{ $namespace }}/api
        {{- end }}
        - --store-record={{ $namespace }}/store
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
        {{- with concat (.Values.api.volumeMounts | default list) .Values.extraVolumeMounts }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
  {{- $storeVolume := include "pizza.storeVolume" . }}
  {{- $moreVolumes := concat (.Values.api.volumes | default list) .Values.extraVolumes }}
  {{- if or $storeVolume .Values.certManager.enabled $moreVolumes }}
  volumes:
    {{- with $storeVolume }}
    {{- . | nindent 4 }}
    {{- end }}
    {{- if .Values.certManager.enabled }}
    - name: serving-certificate
      secret:
        secretName: {{ include "pizza.certificateSecret" . }}
    {{- end }}
    {{- with $moreVolumes }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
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
