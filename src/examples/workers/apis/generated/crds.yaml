# Code generated from the API types. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workerpools.workers.example.com
spec:
  group: workers.example.com
  scope: Namespaced
  names:
    kind: WorkerPool
    plural: workerpools
    singular: workerpool
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
        scale:
          specReplicasPath: .spec.workers
          statusReplicasPath: .status.running
          labelSelectorPath: .status.selector
      additionalPrinterColumns:
        - name: Workers
          type: integer
          description: How many workers there should be.
          jsonPath: .spec.workers
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Some workers that take jobs from one queue.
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
              properties:
                workers:
                  type: integer
                  description: How many workers there should be.
                  format: int32
                  minimum: 0
                  maximum: 100
                  default: 1
                memory:
                  x-kubernetes-int-or-string: true
                  description: The memory of each.
                  pattern: ^[+-]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d{1,3})?$
              default: {}
            status:
              type: object
              properties:
                running:
                  type: integer
                  description: How many workers there are.
                  format: int32
                selector:
                  type: string
                  description: The label selector of the workers' pods.
                queued:
                  type: integer
                  description: How many jobs wait.
                  format: int32
                  minimum: 0
