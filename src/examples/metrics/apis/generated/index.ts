// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../v1beta2/types.js';
import type * as v1beta2 from '../v1beta2/types.js';
import * as hubCopy from './hub/copy.js';
import * as hubSchemas from './hub/schemas.js';
import * as v1beta2Conversions from './v1beta2/conversions.js';
import * as v1beta2Copy from './v1beta2/copy.js';
import * as v1beta2Defaults from './v1beta2/defaults.js';
import * as v1beta2Schemas from './v1beta2/schemas.js';

const metricValueListV1beta2: runtime.KindVersion<hub.MetricValueList, v1beta2.MetricValueList & runtime.VersionedObject> = {
  name: 'v1beta2',
  apiVersion: 'custom.metrics.k8s.io/v1beta2',
  isHub: true,
  columns: [],
  selectableFields: [],
  schema: v1beta2Schemas.metricValueListSchema,
  keepsMetadata: true,
  setDefaults: v1beta2Defaults.setMetricValueListDefaults,
  toHub: v1beta2Conversions.metricValueListToHub,
  fromHub: v1beta2Conversions.metricValueListFromHub,
  copy: v1beta2Copy.copyMetricValueList,
};

const metricValueListKind: runtime.Kind<hub.MetricValueList> = {
  group: 'custom.metrics.k8s.io',
  name: 'MetricValueList',
  plural: 'services',
  singular: 'metricvaluelist',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: false,
  hubSchema: hubSchemas.metricValueListSchema,
  versions: [metricValueListV1beta2],
  storageVersion: 'v1beta2',
  copy: hubCopy.copyMetricValueList,
};

export const kinds = { MetricValueList: metricValueListKind } as const;

export const scheme = new runtime.Scheme(Object.values(kinds));
