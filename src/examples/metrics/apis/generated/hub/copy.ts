// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1beta2/types.js';

export function copyMetricValueList(from: hub.MetricValueList): hub.MetricValueList {
  return { metadata: runtime.copyMetadataOf(from), items: from.items.map(copyMetricValue) };
}

function copyMetricValue(from: hub.MetricValue): hub.MetricValue {
  return {
    describedObject: copyMetricValueDescribedObject(from.describedObject),
    metric: copyMetricValueMetric(from.metric),
    timestamp: from.timestamp,
    value: from.value,
  };
}

function copyMetricValueDescribedObject(from: hub.MetricValue['describedObject']): hub.MetricValue['describedObject'] {
  return { apiVersion: from.apiVersion, kind: from.kind, namespace: from.namespace, name: from.name };
}

function copyMetricValueMetric(from: hub.MetricValue['metric']): hub.MetricValue['metric'] {
  return { name: from.name };
}
