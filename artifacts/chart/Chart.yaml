apiVersion: v2
name: pizza-apiserver
description: An aggregated Kubernetes API server for your CRDs, or for pizzas and toppings
type: application
version: 0.2.0
appVersion: 0.2.0
