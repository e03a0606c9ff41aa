{{- include "pizza.api" . -}}
apiVersion: v1
kind: Service
metadata:
  name: api
  {{- include "pizza.metadata" . | nindent 2 }}
  {{- with .Values.api.serviceAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    {{- include "pizza.serverLabels" . | nindent 4 }}
  ports:
    - name: https
      port: {{ .Values.servicePort }}
      targetPort: https
