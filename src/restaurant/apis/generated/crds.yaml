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
          description: "A pizza on the menu: its toppings, and what they cost together."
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
          description: "A pizza on the menu: its toppings, and what they cost together."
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
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cost
          type: number
          description: The cost of one portion.
          jsonPath: .spec.cost
        - name: Stock
          type: integer
          description: How many portions orders may hold at one time. If absent, there is no limit.
          jsonPath: .spec.stock
        - name: Reserved
          type: integer
          description: The portions that orders hold. Only the server sets it.
          jsonPath: .status.reserved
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
                stock:
                  type: integer
                  description: How many portions orders may hold at one time. If absent, there is no limit.
                  format: int64
                  minimum: 0
            status:
              type: object
              description: How much of the topping is spoken for.
              properties:
                reserved:
                  type: integer
                  description: The portions that orders hold. Only the server sets it.
                  format: int64
                  minimum: 0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: orders.restaurant.programming-kubernetes.info
spec:
  group: restaurant.programming-kubernetes.info
  scope: Namespaced
  names:
    kind: Order
    plural: orders
    singular: order
    categories:
      - restaurant
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Pizza
          type: string
          description: The name of a Pizza in the order's namespace.
          jsonPath: .spec.pizza
        - name: Count
          type: integer
          description: How many pizzas.
          jsonPath: .spec.count
        - name: Phase
          type: string
          description: Pending until the kitchen takes the order up, then Baking, then Ready.
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      selectableFields:
        - jsonPath: .spec.pizza
        - jsonPath: .status.phase
      schema:
        openAPIV3Schema:
          type: object
          description: A request for some pizzas of one kind. It holds their toppings for as long as it exists.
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
              description: What is ordered. It cannot be changed.
              x-kubernetes-validations:
                - rule: has(self.count) == has(oldSelf.count)
                  message: field is immutable
                  fieldPath: .count
              required:
                - pizza
              properties:
                pizza:
                  type: string
                  description: The name of a Pizza in the order's namespace.
                  minLength: 1
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: field is immutable
                count:
                  type: integer
                  description: How many pizzas.
                  format: int32
                  minimum: 1
                  maximum: 1000
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: field is immutable
                  default: 1
            status:
              type: object
              description: How far the order has come.
              properties:
                phase:
                  type: string
                  enum:
                    - Pending
                    - Baking
                    - Ready
                  description: Pending until the kitchen takes the order up, then Baking, then Ready.
                reserved:
                  type: array
                  items:
                    type: object
                    description: Portions of one topping that an order holds.
                    required:
                      - topping
                      - uid
                      - portions
                    properties:
                      topping:
                        type: string
                        description: The name of the Topping.
                      uid:
                        type: string
                        description: The UID of the Topping. One that is created later under the same name owes the order nothing.
                      portions:
                        type: integer
                        description: How many portions.
                        format: int32
                        minimum: 1
                  description: What the order took from stock, and gives back when it is removed. Only the server sets it.
                  maxItems: 100
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - topping
                conditions:
                  type: array
                  items:
                    type: object
                    description: One fact about an object's state.
                    required:
                      - type
                      - status
                      - lastTransitionTime
                      - reason
                      - message
                    properties:
                      type:
                        type: string
                        description: What the fact is about, in CamelCase.
                        maxLength: 316
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      observedGeneration:
                        type: integer
                        description: The generation of the object that it was worked out from.
                        format: int64
                        minimum: 0
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
                      reason:
                        type: string
                        description: Why, in CamelCase, for programs.
                        minLength: 1
                        maxLength: 1024
                        pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      message:
                        type: string
                        description: Why, for people.
                        maxLength: 32768
                  description: Started turns True when baking begins, and Ready when it ends.
                  maxItems: 16
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  type: integer
                  description: The generation of the order that the controller last saw.
                  format: int64
                  minimum: 0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: pizzaquotes.restaurant.programming-kubernetes.info
spec:
  group: restaurant.programming-kubernetes.info
  scope: Namespaced
  names:
    kind: PizzaQuote
    plural: pizzaquotes
    singular: pizzaquote
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Pizza
          type: string
          description: The name of a Pizza in the quote's namespace.
          jsonPath: .spec.pizza
        - name: Count
          type: integer
          description: How many pizzas.
          jsonPath: .spec.count
        - name: Cost
          type: number
          description: For all the pizzas together. Absent if the pizza or one of its toppings does not exist.
          jsonPath: .status.cost
        - name: Available
          type: boolean
          description: Whether the order would be taken.
          jsonPath: .status.available
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          type: object
          description: Asks what an order would cost, and whether it would be taken. It is only ever created, and nothing is kept.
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
              description: An order that has not been placed.
              required:
                - pizza
              properties:
                pizza:
                  type: string
                  description: The name of a Pizza in the quote's namespace.
                  minLength: 1
                  maxLength: 253
                count:
                  type: integer
                  description: How many pizzas.
                  format: int32
                  minimum: 1
                  maximum: 1000
                  default: 1
            status:
              type: object
              description: What the order would come to at this moment.
              required:
                - available
              properties:
                cost:
                  type: number
                  description: For all the pizzas together. Absent if the pizza or one of its toppings does not exist.
                available:
                  type: boolean
                  description: Whether the order would be taken.
                reasons:
                  type: array
                  items:
                    type: string
                  description: Why it would not.
