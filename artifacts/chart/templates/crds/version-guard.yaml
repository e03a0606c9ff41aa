{{- if and (include "pizza.servesCrds" .) .Values.crds.refuseNewVersions -}}
# kube-apiserver would serve a version that this server lacks from an empty etcd, and clients that prefer it would see
# no objects. The params are the APIServices, so a group is guarded only while it is served here. A move adds the
# version zz-etcd while it runs.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Values.api.name }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
spec:
  # It sees the CRDs of every group, and must never hold up another's.
  failurePolicy: Ignore
  paramKind:
    apiVersion: apiregistration.k8s.io/v1
    kind: APIService
  matchConstraints:
    resourceRules:
      - apiGroups: [apiextensions.k8s.io]
        apiVersions: [v1]
        resources: [customresourcedefinitions]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: served-here
      expression: params.spec.group == object.spec.group && has(params.spec.service)
  variables:
    - name: added
      expression: >-
        object.spec.versions.filter(v, v.served && v.name != 'zz-etcd'
          && !(v.name + '.' + object.spec.group in {{ toJson .Values.api.apiServices }})
          && (oldObject == null || !oldObject.spec.versions.exists(old, old.name == v.name && old.served))
        ).map(v, v.name)
  validations:
    - expression: size(variables.added) == 0
      messageExpression: >-
        object.spec.group + ' has moved out of etcd to a server that does not have ' + variables.added[0]
        + '. Give the server this CRD first: helm upgrade {{ .Release.Name }} CHART -n {{ .Release.Namespace }}'
        + ' --reset-then-reuse-values --wait --set-file crds.files.NAME=FILE'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .Values.api.name }}
  labels:
    {{- include "pizza.label" . | nindent 4 }}
spec:
  policyName: {{ .Values.api.name }}
  validationActions: [Deny]
  paramRef:
    parameterNotFoundAction: Allow
    selector:
      matchLabels:
        {{- include "pizza.label" . | nindent 8 }}
{{- end }}
