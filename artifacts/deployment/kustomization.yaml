# Rendered from artifacts/chart by hack/update-manifests. Do not edit.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - backup.yaml
  - controller-rbac.yaml
  - controller.yaml
  - namespace.yaml
  - placement.yaml
  - priority-class.yaml
  - server-rbac.yaml
  - service.yaml
  - serving-certificate.yaml
  - store-record.yaml
  - user-roles.yaml
  - workload.yaml
