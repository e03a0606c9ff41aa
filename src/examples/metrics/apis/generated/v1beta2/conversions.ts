// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1beta2/types.js';
import type * as v1beta2 from '../../v1beta2/types.js';

export function metricValueListToHub(from: v1beta2.MetricValueList & runtime.VersionedObject): hub.MetricValueList {
  const to = runtime.unfinished<hub.MetricValueList>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.items)) to.items = from.items.map(metricValueToHub);
  return to;
}

export function metricValueListFromHub(from: hub.MetricValueList): v1beta2.MetricValueList & runtime.VersionedObject {
  const to = runtime.unfinished<v1beta2.MetricValueList & runtime.VersionedObject>({
    apiVersion: 'custom.metrics.k8s.io/v1beta2',
    kind: 'MetricValueList',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.items)) to.items = from.items.map(metricValueFromHub);
  return to;
}

function metricValueToHub(from: v1beta2.MetricValue): hub.MetricValue {
  const to = runtime.unfinished<hub.MetricValue>({});
  if (runtime.isPresent(from.describedObject)) {
    to.describedObject = metricValueDescribedObjectToHub(from.describedObject);
  }
  if (runtime.isPresent(from.metric)) to.metric = metricValueMetricToHub(from.metric);
  to.timestamp = from.timestamp;
  to.value = from.value;
  return to;
}

function metricValueFromHub(from: hub.MetricValue): v1beta2.MetricValue {
  const to = runtime.unfinished<v1beta2.MetricValue>({});
  if (runtime.isPresent(from.describedObject)) {
    to.describedObject = metricValueDescribedObjectFromHub(from.describedObject);
  }
  if (runtime.isPresent(from.metric)) to.metric = metricValueMetricFromHub(from.metric);
  to.timestamp = from.timestamp;
  to.value = from.value;
  return to;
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
