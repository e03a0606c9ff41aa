apiVersion: v2
name: pizza-apiserver
description: An aggregated Kubernetes API server for your CRDs, for an API of your own, or for pizzas and toppings
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: '>=1.30.0-0'
