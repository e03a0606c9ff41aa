# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
# The servers fill it. It is shipped because RBAC cannot limit a create to one name.
# It has no data, not even empty keys: applying this again must leave theirs alone.
apiVersion: v1
kind: Secret
metadata:
  name: serving-certificate
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
type: Opaque
