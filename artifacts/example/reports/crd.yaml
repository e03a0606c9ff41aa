# The CRD that docs/outgrowing-etcd.md moves.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reports.scans.example.com
spec:
  group: scans.example.com
  scope: Namespaced
  names:
    kind: Report
    plural: reports
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          description: What a scanner found in an image.
          type: object
          required: [image]
          properties:
            image:
              type: string
            findings:
              type: string
