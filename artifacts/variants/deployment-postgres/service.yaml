# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
  annotations:
    # During an upgrade, the old servers must leave the new ones' APIServices alone.
    apiserver/api-services: "v1alpha1.restaurant.programming-kubernetes.info,v1beta1.restaurant.programming-kubernetes.info"
spec:
  selector:
    app.kubernetes.io/name: pizza-apiserver
    app.kubernetes.io/component: server
  ports:
    - name: https
      port: 443
      targetPort: https
