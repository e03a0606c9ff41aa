// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1beta2/types.js';
import type * as v1beta2 from '../../v1beta2/types.js';

export function metricValueListToHub(from: v1beta2.MetricValueList & runtime.VersionedObject): hub.MetricValueList {
  return { metadata: runtime.copyMetadataOf(from), items: from.items.map(metricValueToHub) };
}

export function metricValueListFromHub(from: hub.MetricValueList): v1beta2.MetricValueList & runtime.VersionedObject {
  return {
    apiVersion: 'custom.metrics.k8s.io/v1beta2',
    kind: 'MetricValueList',
    metadata: runtime.copyMetadataOf(from),
    items: from.items.map(metricValueFromHub),
  };
}

function metricValueToHub(from: v1beta2.MetricValue): hub.MetricValue {
  return {
    describedObject: metricValueDescribedObjectToHub(from.describedObject),
    metric: metricValueMetricToHub(from.metric),
    timestamp: from.timestamp,
    value: from.value,
  };
}

function metricValueFromHub(from: hub.MetricValue): v1beta2.MetricValue {
  return {
    describedObject: metricValueDescribedObjectFromHub(from.describedObject),
    metric: metricValueMetricFromHub(from.metric),
    timestamp: from.timestamp,
    value: from.value,
  };
}

function metricValueDescribedObjectToHub(from: v1beta2.MetricValue['describedObject']): hub.MetricValue['describedObject'] {
  return { apiVersion: from.apiVersion, kind: from.kind, namespace: from.namespace, name: from.name };
}

function metricValueDescribedObjectFromHub(from: hub.MetricValue['describedObject']): v1beta2.MetricValue['describedObject'] {
  return { apiVersion: from.apiVersion, kind: from.kind, namespace: from.namespace, name: from.name };
}

function metricValueMetricToHub(from: v1beta2.MetricValue['metric']): hub.MetricValue['metric'] {
  return { name: from.name };
}

function metricValueMetricFromHub(from: hub.MetricValue['metric']): v1beta2.MetricValue['metric'] {
  return { name: from.name };
}
