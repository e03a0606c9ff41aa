# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
# The highest that is not reserved for the system.
value: 1000000000
description: While this API server is down, no namespace can finish being deleted.
