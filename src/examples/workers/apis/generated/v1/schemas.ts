// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const workerPoolDefinition: runtime.Schema = {
  type: 'object',
  description: 'Some workers that take jobs from one queue.',
  properties: {
    apiVersion: { type: 'string', description: 'The group and version that this object is written in.' },
    kind: { type: 'string', description: "The name of this object's type." },
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: { $ref: '#/definitions/com.example.workers.v1.WorkerPoolSpec', default: {} },
    status: { $ref: '#/definitions/com.example.workers.v1.WorkerPoolStatus' },
  },
};

const workerPoolSpecDefinition: runtime.Schema = {
  type: 'object',
  properties: {
    workers: {
      type: 'integer',
      description: 'How many workers there should be.',
      format: 'int32',
      minimum: 0,
      maximum: 100,
      default: 1,
    },
    memory: {
      'x-kubernetes-int-or-string': true,
      description: 'The memory of each.',
      pattern: "^[+-]?(\\d+(\\.\\d*)?|\\.\\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\\d{1,3})?$",
    },
  },
};

const workerPoolStatusDefinition: runtime.Schema = {
  type: 'object',
  properties: {
    running: { type: 'integer', description: 'How many workers there are.', format: 'int32' },
    selector: { type: 'string', description: "The label selector of the workers' pods." },
    queued: { type: 'integer', description: 'How many jobs wait.', format: 'int32', minimum: 0 },
  },
};

export const workerPoolSchema: runtime.SchemaDocument = {
  root: 'com.example.workers.v1.WorkerPool',
  definitions: {
    ...runtime.metaDefinitions,
    'com.example.workers.v1.WorkerPool': workerPoolDefinition,
    'com.example.workers.v1.WorkerPoolSpec': workerPoolSpecDefinition,
    'com.example.workers.v1.WorkerPoolStatus': workerPoolStatusDefinition,
  },
};
