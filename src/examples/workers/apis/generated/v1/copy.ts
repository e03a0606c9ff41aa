// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function copyWorkerPool(from: v1.WorkerPool & runtime.VersionedObject): v1.WorkerPool & runtime.VersionedObject {
  const to = runtime.unfinished<v1.WorkerPool & runtime.VersionedObject>({
    apiVersion: from.apiVersion,
    kind: from.kind,
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = copyWorkerPoolSpec(from.spec);
  if (from.status !== undefined) to.status = copyWorkerPoolStatus(from.status);
  return to;
}

function copyWorkerPoolSpec(from: v1.WorkerPoolSpec): v1.WorkerPoolSpec {
  const to = runtime.unfinished<v1.WorkerPoolSpec>({});
  if (runtime.isPresent(from.workers)) to.workers = from.workers;
  if (from.memory !== undefined) to.memory = from.memory;
  return to;
}

function copyWorkerPoolStatus(from: v1.WorkerPoolStatus): v1.WorkerPoolStatus {
  const to: v1.WorkerPoolStatus = {};
  if (from.running !== undefined) to.running = from.running;
  if (from.selector !== undefined) to.selector = from.selector;
  if (from.queued !== undefined) to.queued = from.queued;
  return to;
}
