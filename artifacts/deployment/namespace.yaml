# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: v1
kind: Namespace
metadata:
  name: "pizza-apiserver"
  labels:
    app.kubernetes.io/name: pizza-apiserver
    # No other level admits a hostPath or the host's network.
    pod-security.kubernetes.io/enforce: privileged
  # Volume claims would go with it.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
