// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../apiserver/runtime.js';
import * as client from '../../../client/index.js';
import type * as v1alpha1 from '../v1alpha1/types.js';
import type * as v1beta1 from '../v1beta1/types.js';

export interface Clientset {
  readonly v1beta1: {
    readonly pizzas: client.NamespacedClient<v1beta1.Pizza>;
    readonly orders: client.NamespacedClient<v1beta1.Order & runtime.VersionedObject>;
    readonly pizzaquotes: client.NamespacedClient<v1beta1.PizzaQuote & runtime.VersionedObject>;
  };
  readonly v1alpha1: {
    readonly pizzas: client.NamespacedClient<v1alpha1.Pizza>;
    readonly toppings: client.ResourceClient<v1alpha1.Topping & runtime.VersionedObject>;
  };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1beta1: {
    pizzas: client.namespaced<v1beta1.Pizza>(cluster, {
      apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
      kind: 'Pizza',
      plural: 'pizzas',
    }),
    orders: client.namespaced<v1beta1.Order & runtime.VersionedObject>(cluster, {
      apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
      kind: 'Order',
      plural: 'orders',
    }),
    pizzaquotes: client.namespaced<v1beta1.PizzaQuote & runtime.VersionedObject>(cluster, {
      apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
      kind: 'PizzaQuote',
      plural: 'pizzaquotes',
    }),
  },
  v1alpha1: {
    pizzas: client.namespaced<v1alpha1.Pizza>(cluster, {
      apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
      kind: 'Pizza',
      plural: 'pizzas',
    }),
    toppings: client.clusterScoped<v1alpha1.Topping & runtime.VersionedObject>(cluster, {
      apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
      kind: 'Topping',
      plural: 'toppings',
    }),
  },
});

const v1beta1Kinds: {
  readonly Pizza: client.ObjectType<v1beta1.Pizza, true>;
  readonly Order: client.ObjectType<v1beta1.Order & runtime.VersionedObject, true>;
  readonly PizzaQuote: client.ObjectType<v1beta1.PizzaQuote & runtime.VersionedObject, true>;
} = {
  Pizza: {
    apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
    kind: 'Pizza',
    plural: 'pizzas',
    namespaced: true,
  },
  Order: {
    apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
    kind: 'Order',
    plural: 'orders',
    namespaced: true,
  },
  PizzaQuote: {
    apiVersion: 'restaurant.programming-kubernetes.info/v1beta1',
    kind: 'PizzaQuote',
    plural: 'pizzaquotes',
    namespaced: true,
  },
};
export { v1beta1Kinds as v1beta1 };

const v1alpha1Kinds: {
  readonly Pizza: client.ObjectType<v1alpha1.Pizza, true>;
  readonly Topping: client.ObjectType<v1alpha1.Topping & runtime.VersionedObject, false>;
} = {
  Pizza: {
    apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
    kind: 'Pizza',
    plural: 'pizzas',
    namespaced: true,
  },
  Topping: {
    apiVersion: 'restaurant.programming-kubernetes.info/v1alpha1',
    kind: 'Topping',
    plural: 'toppings',
    namespaced: false,
  },
};
export { v1alpha1Kinds as v1alpha1 };
