// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1beta2 from '../../v1beta2/types.js';

export function setMetricValueListDefaults(object: v1beta2.MetricValueList & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
}
