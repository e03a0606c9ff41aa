# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data-pizza-apiserver-0
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  # Not ReadWriteOncePod: the backup job mounts it too.
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: "2Gi"
