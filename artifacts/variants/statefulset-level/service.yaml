# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
spec:
  selector:
    app.kubernetes.io/name: pizza-apiserver
    app.kubernetes.io/component: server
  ports:
    - name: https
      port: 443
      targetPort: https
