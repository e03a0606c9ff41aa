# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1alpha1.restaurant.programming-kubernetes.info
  labels:
    app.kubernetes.io/name: pizza-apiserver
# No caBundle, not even an empty one: applying this again must leave the published one alone.
spec:
  group: restaurant.programming-kubernetes.info
  version: v1alpha1
  groupPriorityMinimum: 1000
  versionPriority: 15
  service:
    namespace: "pizza-apiserver"
    name: api
    port: 443
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: v1beta1.restaurant.programming-kubernetes.info
  labels:
    app.kubernetes.io/name: pizza-apiserver
# No caBundle, not even an empty one: applying this again must leave the published one alone.
spec:
  group: restaurant.programming-kubernetes.info
  version: v1beta1
  groupPriorityMinimum: 1000
  versionPriority: 20
  service:
    namespace: "pizza-apiserver"
    name: api
    port: 443
