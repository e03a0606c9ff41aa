# kubectl applies a folder in the order of its file names, and a pizza's toppings must exist before it does.
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Topping
metadata:
  name: mozzarella
spec:
  cost: 1
---
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Topping
metadata:
  name: tomato
spec:
  cost: 0.5
---
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Topping
metadata:
  name: salami
spec:
  cost: 1.5
---
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Topping
metadata:
  name: basil
spec:
  cost: 0.2
