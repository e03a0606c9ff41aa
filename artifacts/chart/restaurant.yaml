# The value `api` of a release that gives neither that nor CRDs.
name: pizza-apiserver
apiServices:
  - v1alpha1.restaurant.programming-kubernetes.info
  - v1beta1.restaurant.programming-kubernetes.info
userRules:
  # A namespace's roles do not reach the menu, which belongs to the whole cluster.
  everyone:
    - apiGroups: &group [restaurant.programming-kubernetes.info]
      resources: [toppings]
      verbs: [get, list, watch]
  view:
    - apiGroups: *group
      resources: [orders, orders/log, orders/status, pizzas, pizzas/status, toppings, toppings/status]
      verbs: [get, list, watch]
  # As with the built-in kinds, editors write neither a status nor what belongs to the whole cluster.
  edit:
    - apiGroups: *group
      resources: [orders, pizzas]
      verbs: [create, update, patch, delete, deletecollection]
    - apiGroups: *group
      resources: [pizzaquotes]
      verbs: [create]
controllerRules:
  - apiGroups: *group
    resources: [orders, pizzas, toppings]
    verbs: [get, list, watch]
  - apiGroups: *group
    resources: [orders/status, pizzas/status]
    verbs: [update, patch]
  # To finish a graceful deletion.
  - apiGroups: *group
    resources: [orders]
    verbs: [delete]
  - apiGroups: ['']
    resources: [events]
    verbs: [create, patch]
