apiVersion: v1
kind: Service
metadata:
  name: api
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "pizza.serverLabels" . | nindent 4 }}
  ports:
    - name: https
      port: 443
      targetPort: https
