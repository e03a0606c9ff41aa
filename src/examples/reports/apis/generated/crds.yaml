# Code generated from the API types. DO NOT EDIT.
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
    singular: report
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Image
          type: string
          description: The image that was scanned.
          jsonPath: .spec.image
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.image
      schema:
        openAPIV3Schema:
          type: object
          description: What a scanner found in an image.
          required:
            - spec
          properties:
            apiVersion:
              type: string
              description: The group and version that this object is written in.
            kind:
              type: string
              description: The name of this object's type.
            metadata:
              type: object
            spec:
              type: object
              required:
                - image
              properties:
                image:
                  type: string
                  description: The image that was scanned.
                supersededAt:
                  type: string
                  description: When a later scan replaced this one. The report is deleted a day after that.
                  format: date-time
                document:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  description: The bill of materials, in the scanner's own format.
