{{- include "pizza.api" . -}}
apiVersion: apps/v1
kind: {{ .Values.workload }}
metadata:
  name: {{ quote .Values.api.app }}
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "pizza.serverLabels" . | nindent 6 }}
  {{- if eq .Values.workload "DaemonSet" }}
  updateStrategy:
    {{- include "pizza.rollingUpdate" . | nindent 4 }}
  {{- else if eq .Values.workload "Deployment" }}
  replicas: {{ .Values.replicas | default 2 }}
  strategy:
    {{- include "pizza.rollingUpdate" . | nindent 4 }}
  {{- else }}
  replicas: 1
  serviceName: api
  # Under the default policy, a pod that never turns ready blocks the update that would cure it.
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
  {{- $live := lookup "apps/v1" "StatefulSet" .Values.namespace.name .Values.api.app }}
  # It cannot be changed, so it only names the claim, which is shipped beside it and can grow.
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
      spec:
        {{- include "pizza.claimSpec" (list . (include "pizza.templateSize" $live)) | nindent 8 }}
  {{- end }}
  {{- if eq .Values.storage.type "postgres" }}
  # Lets the Service's proxies learn of a new pod before the next one stops.
  minReadySeconds: 5
  {{- end }}
  template:
    {{- include "pizza.serverPod" . | nindent 4 }}
