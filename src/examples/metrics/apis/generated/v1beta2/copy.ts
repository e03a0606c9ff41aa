// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1beta2 from '../../v1beta2/types.js';

export function copyMetricValueList(from: v1beta2.MetricValueList & runtime.VersionedObject): v1beta2.MetricValueList & runtime.VersionedObject {
  const to = runtime.unfinished<v1beta2.MetricValueList & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.items)) to.items = from.items.map(copyMetricValue);
  return to;
}

function copyMetricValue(from: v1beta2.MetricValue): v1beta2.MetricValue {
  const to = runtime.unfinished<v1beta2.MetricValue>({});
  if (runtime.isPresent(from.describedObject)) {
    to.describedObject = copyMetricValueDescribedObject(from.describedObject);
  }
  if (runtime.isPresent(from.metric)) to.metric = copyMetricValueMetric(from.metric);
  if (runtime.isPresent(from.timestamp)) to.timestamp = from.timestamp;
  if (runtime.isPresent(from.value)) to.value = from.value;
  return to;
}

function copyMetricValueDescribedObject(from: v1beta2.MetricValue['describedObject']): v1beta2.MetricValue['describedObject'] {
  const to = runtime.unfinished<v1beta2.MetricValue['describedObject']>({});
  if (runtime.isPresent(from.apiVersion)) to.apiVersion = from.apiVersion;
  if (runtime.isPresent(from.kind)) to.kind = from.kind;
  if (runtime.isPresent(from.namespace)) to.namespace = from.namespace;
  if (runtime.isPresent(from.name)) to.name = from.name;
  return to;
}

function copyMetricValueMetric(from: v1beta2.MetricValue['metric']): v1beta2.MetricValue['metric'] {
  const to = runtime.unfinished<v1beta2.MetricValue['metric']>({});
  if (runtime.isPresent(from.name)) to.name = from.name;
  return to;
}
