# Apply the folder above first: it has the mozzarella, and kubectl does not descend into this one unasked.
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Topping
metadata:
  name: truffle
spec:
  cost: 4
  # Portions. A topping with no stock never runs out.
  stock: 10
---
apiVersion: restaurant.programming-kubernetes.info/v1beta1
kind: Pizza
metadata:
  name: tartufo
spec:
  toppings:
    - name: mozzarella
    - name: truffle
      quantity: 2
---
# It reserves 6 portions of truffle until it is deleted, so a second one like it is refused.
apiVersion: restaurant.programming-kubernetes.info/v1beta1
kind: Order
metadata:
  name: table-one
spec:
  pizza: tartufo
  count: 3
