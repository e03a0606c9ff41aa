# Code generated from the API types. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: services.custom.metrics.k8s.io
spec:
  group: custom.metrics.k8s.io
  scope: Namespaced
  names:
    kind: MetricValueList
    plural: services
    singular: metricvaluelist
  versions:
    - name: v1beta2
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: The values of one metric. Its plural is that of the objects described, since that is what the path names.
          required:
            - items
          properties:
            apiVersion:
              type: string
              description: The group and version that this object is written in.
            kind:
              type: string
              description: The name of this object's type.
            metadata:
              type: object
            items:
              type: array
              items:
                type: object
                description: One metric of one object.
                required:
                  - describedObject
                  - metric
                  - timestamp
                  - value
                properties:
                  describedObject:
                    type: object
                    required:
                      - apiVersion
                      - kind
                      - namespace
                      - name
                    properties:
                      apiVersion:
                        type: string
                      kind:
                        type: string
                      namespace:
                        type: string
                      name:
                        type: string
                  metric:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                  timestamp:
                    type: string
                    description: When it was measured.
                    format: date-time
                  value:
                    x-kubernetes-int-or-string: true
                    description: An amount with an optional unit, such as `2`, `500m` or `1.5Gi`.
                    pattern: ^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
