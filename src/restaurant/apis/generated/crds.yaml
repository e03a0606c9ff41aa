# Code generated from the API types. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pizzas.restaurant.programming-kubernetes.info
spec:
  group: restaurant.programming-kubernetes.info
  scope: Namespaced
  names:
    kind: Pizza
    plural: pizzas
    singular: pizza
    shortNames:
      - pz
    categories:
      - restaurant
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cost
          type: number
          description: The sum of each topping's cost times its quantity.
          jsonPath: .status.cost
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: 'A pizza on the menu: its toppings, and what they cost together.'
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
              description: What goes on the pizza.
              properties:
                toppings:
                  type: array
                  items:
                    type: object
                    description: Some portions of one topping.
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        description: The name of a Topping.
                        minLength: 1
                        maxLength: 253
                      quantity:
                        type: integer
                        description: How many portions. None, or 0, means 1.
                        format: int32
                        minimum: 1
                        maximum: 100
                        default: 1
                  description: The toppings, each named once. With none, the pizza gets salami, mozzarella and tomato.
                  minItems: 1
                  maxItems: 100
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
              default: {}
            status:
              type: object
              description: What the restaurant has worked out about the pizza.
              properties:
                cost:
                  type: number
                  description: The sum of each topping's cost times its quantity.
    - name: v1alpha1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cost
          type: number
          description: The sum of each topping's cost times its quantity.
          jsonPath: .status.cost
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: 'A pizza on the menu: its toppings, and what they cost together.'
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
              description: What goes on the pizza.
              properties:
                toppings:
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 253
                  description: The names of Toppings; a repeat is one more portion. With none, the pizza gets salami, mozzarella and tomato.
                  maxItems: 10000
              default: {}
            status:
              type: object
              description: What the restaurant has worked out about the pizza.
              properties:
                cost:
                  type: number
                  description: The sum of each topping's cost times its quantity.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: toppings.restaurant.programming-kubernetes.info
spec:
  group: restaurant.programming-kubernetes.info
  scope: Cluster
  names:
    kind: Topping
    plural: toppings
    singular: topping
    categories:
      - restaurant
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Cost
          type: number
          description: The cost of one portion.
          jsonPath: .spec.cost
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Something that can go on a pizza.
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
              description: The terms on which the topping is offered.
              required:
                - cost
              properties:
                cost:
                  type: number
                  description: The cost of one portion.
                  minimum: 0
