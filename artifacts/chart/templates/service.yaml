{{- include "pizza.api" . -}}
apiVersion: v1
kind: Service
metadata:
  name: api
  {{- include "pizza.metadata" . | nindent 2 }}
  annotations:
    # During an upgrade, the old servers must leave the new ones' APIServices alone.
    apiserver/api-services: {{ join "," .Values.api.apiServices | quote }}
    {{- if .Values.certManager.enabled }}
    # The servers copy it to the APIServices.
    cert-manager.io/inject-ca-from: {{ .Values.namespace.name }}/serving-certificate
    {{- end }}
    {{- with .Values.api.serviceAnnotations }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    {{- include "pizza.serverLabels" . | nindent 4 }}
  ports:
    - name: https
      port: {{ .Values.servicePort }}
      targetPort: https
