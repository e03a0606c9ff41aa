// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function setWorkerPoolDefaults(object: v1.WorkerPool & runtime.VersionedObject): void {
  runtime.defaultMetadata(object);
  if (!runtime.isPresent(object.spec)) object.spec = { workers: 1 };
  if (runtime.isPresent(object.spec)) setWorkerPoolSpecDefaults(object.spec);
}

function setWorkerPoolSpecDefaults(object: v1.WorkerPoolSpec): void {
  if (!runtime.isPresent(object.workers)) object.workers = 1;
}
