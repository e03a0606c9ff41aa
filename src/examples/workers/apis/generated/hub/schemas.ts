// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';

const workerPoolDefinition: runtime.Schema = {
  type: 'object',
  description: 'Some workers that take jobs from one queue.',
  required: ['spec'],
  properties: {
    metadata: {
      $ref: '#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta',
      description: "The object's name, labels and other standard metadata.",
    },
    spec: { $ref: '#/definitions/com.example.workers.hub.WorkerPoolSpec', default: {} },
    status: { $ref: '#/definitions/com.example.workers.hub.WorkerPoolStatus' },
  },
};

const workerPoolSpecDefinition: runtime.Schema = {
  type: 'object',
  required: ['workers'],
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
  root: 'com.example.workers.hub.WorkerPool',
  definitions: {
    ...runtime.metaDefinitions,
    'com.example.workers.hub.WorkerPool': workerPoolDefinition,
    'com.example.workers.hub.WorkerPoolSpec': workerPoolSpecDefinition,
    'com.example.workers.hub.WorkerPoolStatus': workerPoolStatusDefinition,
  },
};
