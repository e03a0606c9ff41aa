# Code generated from the API types. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: customers.crm.example.com
spec:
  group: crm.example.com
  scope: Namespaced
  names:
    kind: Customer
    plural: customers
    singular: customer
  versions:
    - name: v1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Email
          type: string
          description: Where invoices go.
          jsonPath: .spec.email
        - name: Plan
          type: string
          description: What the customer pays for.
          jsonPath: .spec.plan
        - name: Seats
          type: integer
          description: How many people may sign in.
          jsonPath: .spec.seats
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.email
        - jsonPath: .spec.plan
      schema:
        openAPIV3Schema:
          type: object
          description: A row of the table `customers`. Its region is its namespace.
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
                - email
              properties:
                email:
                  type: string
                  description: Where invoices go.
                  maxLength: 254
                plan:
                  type: string
                  enum:
                    - Free
                    - Team
                    - Enterprise
                  description: What the customer pays for.
                  default: Free
                seats:
                  type: integer
                  description: How many people may sign in.
                  format: int32
                  minimum: 1
                  default: 1
