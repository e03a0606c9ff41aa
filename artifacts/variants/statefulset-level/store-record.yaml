# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
# The first server records here which store serves the cluster.
# It has no data, not even empty keys: applying this again must leave the record alone.
apiVersion: v1
kind: ConfigMap
metadata:
  name: store
  namespace: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
    # Restored into another cluster, it would name a store that is not there.
    velero.io/exclude-from-backup: "true"
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
