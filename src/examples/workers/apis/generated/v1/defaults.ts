// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function setWorkerPoolDefaults(object: v1.WorkerPool): void {
  runtime.defaultMetadata(object);
  object.spec ??= {};
  if (runtime.isPresent(object.spec)) setWorkerPoolSpecDefaults(object.spec);
}

function setWorkerPoolSpecDefaults(object: v1.WorkerPoolSpec): void {
  object.workers ??= 1;
}
