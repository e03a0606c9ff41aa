{{- include "pizza.api" . -}}
{{- if .Values.certManager.enabled -}}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: serving-certificate
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  secretName: {{ include "pizza.certificateSecret" . }}
  dnsNames:
    - api.{{ .Values.namespace.name }}.svc
  usages: [digital signature, server auth]
  privateKey:
    algorithm: ECDSA
    rotationPolicy: Always
  issuerRef:
    {{- .Values.certManager.issuerRef | default (dict "name" "authority") | toYaml | nindent 4 }}
{{- if not .Values.certManager.issuerRef }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: authority
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  ca:
    secretName: authority
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: authority
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  isCA: true
  commonName: {{ .Values.api.app }}-ca
  secretName: authority
  duration: 87600h
  privateKey:
    algorithm: ECDSA
    # cert-manager publishes one CA at a time, so a new key would fail requests until every pod had followed.
    rotationPolicy: Never
  issuerRef:
    name: self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: self-signed
  {{- include "pizza.metadata" . | nindent 2 }}
spec:
  selfSigned: {}
{{- end }}
{{- end }}
