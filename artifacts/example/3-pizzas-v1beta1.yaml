# In v1beta1 each topping has a quantity, which is 1 unless given.
apiVersion: restaurant.programming-kubernetes.info/v1beta1
kind: Pizza
metadata:
  name: diavola
spec:
  toppings:
    - name: tomato
    - name: salami
      quantity: 3
---
# With no toppings, a pizza gets salami, mozzarella and tomato.
apiVersion: restaurant.programming-kubernetes.info/v1beta1
kind: Pizza
metadata:
  name: house
