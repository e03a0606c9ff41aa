// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1beta2/types.js';

export function copyMetricValueList(from: hub.MetricValueList): hub.MetricValueList {
  const to = runtime.unfinished<hub.MetricValueList>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.items)) to.items = from.items.map(copyMetricValue);
  return to;
}

function copyMetricValue(from: hub.MetricValue): hub.MetricValue {
  const to = runtime.unfinished<hub.MetricValue>({});
  if (runtime.isPresent(from.describedObject)) {
    to.describedObject = copyMetricValueDescribedObject(from.describedObject);
  }
  if (runtime.isPresent(from.metric)) to.metric = copyMetricValueMetric(from.metric);
  to.timestamp = from.timestamp;
  to.value = from.value;
  return to;
}

function copyMetricValueDescribedObject(from: hub.MetricValue['describedObject']): hub.MetricValue['describedObject'] {
  return { apiVersion: from.apiVersion, kind: from.kind, namespace: from.namespace, name: from.name };
}

function copyMetricValueMetric(from: hub.MetricValue['metric']): hub.MetricValue['metric'] {
  return { name: from.name };
}
