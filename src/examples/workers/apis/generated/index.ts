// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../apiserver/runtime.js';
import type * as hub from '../v1/types.js';
import type * as v1 from '../v1/types.js';
import * as hubCopy from './hub/copy.js';
import * as hubSchemas from './hub/schemas.js';
import * as v1Conversions from './v1/conversions.js';
import * as v1Copy from './v1/copy.js';
import * as v1Defaults from './v1/defaults.js';
import * as v1Schemas from './v1/schemas.js';

const workerPoolV1: runtime.KindVersion<hub.WorkerPool, v1.WorkerPool & runtime.VersionedObject> = {
  name: 'v1',
  apiVersion: 'workers.example.com/v1',
  isHub: true,
  columns: [
    { name: 'Workers', type: 'integer', description: 'How many workers there should be.', path: ['spec', 'workers'] },
  ],
  selectableFields: [],
  scale: { replicas: ['spec', 'workers'], current: ['status', 'running'], selector: ['status', 'selector'] },
  schema: v1Schemas.workerPoolSchema,
  keepsMetadata: true,
  setDefaults: v1Defaults.setWorkerPoolDefaults,
  toHub: v1Conversions.workerPoolToHub,
  fromHub: v1Conversions.workerPoolFromHub,
  copy: v1Copy.copyWorkerPool,
};

const workerPoolKind: runtime.Kind<hub.WorkerPool> = {
  group: 'workers.example.com',
  name: 'WorkerPool',
  plural: 'workerpools',
  singular: 'workerpool',
  namespaced: true,
  shortNames: [],
  categories: [],
  hasStatus: true,
  hubSchema: hubSchemas.workerPoolSchema,
  versions: [workerPoolV1],
  storageVersion: 'v1',
  copy: hubCopy.copyWorkerPool,
};

export const kinds = { WorkerPool: workerPoolKind } as const;

export const scheme = new runtime.Scheme(Object.values(kinds));
