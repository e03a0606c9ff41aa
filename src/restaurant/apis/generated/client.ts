// Code generated from the API types. DO NOT EDIT.

import type * as runtime from '../../../apiserver/runtime.js';
import * as client from '../../../client/index.js';
import type * as types3 from '../hub/types.js';
import type * as v1alpha1 from '../v1alpha1/types.js';
import type * as v1beta1 from '../v1beta1/types.js';

export type V1beta1OrderDraft = runtime.BeforeDefaults<v1beta1.Order & runtime.VersionedObject, 'apiVersion' | 'kind', {
  spec: V1beta1OrderSpecDraft;
}>;

export type V1beta1OrderSpecDraft = runtime.BeforeDefaults<types3.OrderSpec, 'count'>;

export type V1beta1PizzaQuoteDraft = runtime.BeforeDefaults<v1beta1.PizzaQuote & runtime.VersionedObject, 'apiVersion' | 'kind', {
  spec: V1beta1PizzaQuoteSpecDraft;
}>;

export type V1beta1PizzaQuoteSpecDraft = runtime.BeforeDefaults<types3.PizzaQuoteSpec, 'count'>;

export type V1beta1PizzaDraft = runtime.BeforeDefaults<v1beta1.Pizza, 'apiVersion' | 'kind', {
  spec: V1beta1PizzaSpecDraft;
}>;

export type V1beta1PizzaSpecDraft = runtime.BeforeDefaults<v1beta1.PizzaSpec, never, {
  toppings: V1beta1PizzaToppingDraft[];
}>;

export type V1beta1PizzaToppingDraft = runtime.BeforeDefaults<types3.PizzaTopping, 'quantity'>;

export interface Clientset {
  readonly v1beta1: {
    readonly pizzas: client.NamespacedClient<v1beta1.Pizza, V1beta1PizzaDraft>;
    readonly orders: client.NamespacedClient<v1beta1.Order & runtime.VersionedObject, V1beta1OrderDraft>;
    readonly pizzaquotes: client.NamespacedClient<v1beta1.PizzaQuote & runtime.VersionedObject, V1beta1PizzaQuoteDraft>;
  };
  readonly v1alpha1: {
    readonly pizzas: client.NamespacedClient<v1alpha1.Pizza>;
    readonly toppings: client.ResourceClient<v1alpha1.Topping & runtime.VersionedObject>;
  };
}

export const clientset = (cluster: client.ClusterClient): Clientset => ({
  v1beta1: {
    pizzas: client.clientFor(cluster, v1beta1Kinds.Pizza),
    orders: client.clientFor(cluster, v1beta1Kinds.Order),
    pizzaquotes: client.clientFor(cluster, v1beta1Kinds.PizzaQuote),
  },
  v1alpha1: {
    pizzas: client.clientFor(cluster, v1alpha1Kinds.Pizza),
    toppings: client.clientFor(cluster, v1alpha1Kinds.Topping),
  },
});

const v1beta1Kinds: {
  readonly Pizza: client.ObjectType<v1beta1.Pizza, true> & runtime.HasDraft<V1beta1PizzaDraft>;
  readonly Order: client.ObjectType<v1beta1.Order & runtime.VersionedObject, true> & runtime.HasDraft<V1beta1OrderDraft>;
  readonly PizzaQuote: client.ObjectType<v1beta1.PizzaQuote & runtime.VersionedObject, true> & runtime.HasDraft<V1beta1PizzaQuoteDraft>;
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
