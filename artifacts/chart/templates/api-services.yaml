{{- /*
The servers create their APIServices. Helm would delete those that an earlier release of it holds, and for that moment
the garbage collector would take the API's objects for gone. So they are in the release once more, to be marked as kept.
They get their owner here too, so that an uninstall removes them even if no new server has ever started.
*/ -}}
{{- include "pizza.api" . -}}
{{- range include "pizza.registered" . | fromJsonArray }}
{{- if and (include "pizza.isOurs" (list $ .)) (not (hasKey .metadata.annotations "helm.sh/resource-policy")) }}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ .metadata.name }}
  labels:
    {{- include "pizza.label" $ | nindent 4 }}
  annotations:
    {{- include "pizza.keep" $ | nindent 4 }}
  {{- with lookup "rbac.authorization.k8s.io/v1" "ClusterRole" "" (print $.Values.api.name ":server") }}
  ownerReferences:
    - apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      name: {{ quote .metadata.name }}
      uid: {{ quote .metadata.uid }}
  {{- end }}
spec:
  {{- omit .spec "caBundle" | toYaml | nindent 2 }}
{{- end }}
{{- end }}
