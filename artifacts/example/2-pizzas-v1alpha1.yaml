# In v1alpha1 the toppings are a list of names.
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Pizza
metadata:
  name: margherita
spec:
  toppings:
    - tomato
    - mozzarella
    - basil
---
# A repeat is one more portion.
apiVersion: restaurant.programming-kubernetes.info/v1alpha1
kind: Pizza
metadata:
  name: extra-cheese
spec:
  toppings:
    - tomato
    - mozzarella
    - mozzarella
