apiVersion: v2
name: pizza-apiserver
description: An aggregated Kubernetes API server for pizzas and toppings
type: application
version: 0.1.0
appVersion: 0.1.0
