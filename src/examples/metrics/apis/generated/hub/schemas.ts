// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const metricValueListDefinition: runtime.Schema = {
  type: 'object',
  description: 'The values of one metric. Its plural is that of the objects described, since that is what the path names.',
  required: ['items'],
  properties: {
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    items: { type: 'array', items: { $ref: '#/definitions/io.k8s.metrics.custom.hub.MetricValue' } },
  },
};

const metricValueDefinition: runtime.Schema = {
  type: 'object',
  description: 'One metric of one object.',
  required: ['describedObject', 'metric', 'timestamp', 'value'],
  properties: {
    describedObject: {
      type: 'object',
      required: ['apiVersion', 'kind', 'namespace', 'name'],
      properties: {
        apiVersion: { type: 'string' },
        kind: { type: 'string' },
        namespace: { type: 'string' },
        name: { type: 'string' },
      },
    },
    metric: { type: 'object', required: ['name'], properties: { name: { type: 'string' } } },
    timestamp: { type: 'string', description: 'When it was measured.', format: 'date-time' },
    value: {
      'x-kubernetes-int-or-string': true,
      description: 'An amount with an optional unit, such as `2`, `500m` or `1.5Gi`.',
      pattern: "^[+-]?(\\d+(\\.\\d*)?|\\.\\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\\d{1,3})?$",
    },
  },
};

export const metricValueListSchema: runtime.SchemaDocument = {
  root: 'io.k8s.metrics.custom.hub.MetricValueList',
  definitions: {
    ...runtime.metaDefinitions,
    'io.k8s.metrics.custom.hub.MetricValueList': metricValueListDefinition,
    'io.k8s.metrics.custom.hub.MetricValue': metricValueDefinition,
  },
};
