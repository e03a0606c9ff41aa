# Code generated from the API types. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: tickets.helpdesk.example.com
spec:
  group: helpdesk.example.com
  scope: Namespaced
  names:
    kind: Ticket
    plural: tickets
    singular: ticket
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Subject
          type: string
          description: What is wrong.
          jsonPath: .spec.subject
        - name: Open
          type: boolean
          description: Whether anyone still needs to act.
          jsonPath: .spec.open
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.open
      schema:
        openAPIV3Schema:
          type: object
          description: A ticket in the help desk. Its project is its namespace.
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
                - subject
              properties:
                subject:
                  type: string
                  description: What is wrong.
                  minLength: 1
                open:
                  type: boolean
                  description: Whether anyone still needs to act.
                  default: true
