// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';
import type * as v1 from '../../v1/types.js';

export function workerPoolToHub(from: v1.WorkerPool & runtime.VersionedObject): hub.WorkerPool {
  const to: hub.WorkerPool = {
    metadata: runtime.copyMetadataOf(from),
    spec: workerPoolSpecToHub(runtime.orElse(from.spec, { workers: 1 })),
  };
  if (from.status !== undefined) to.status = workerPoolStatusToHub(from.status);
  return to;
}

export function workerPoolFromHub(from: hub.WorkerPool): v1.WorkerPool & runtime.VersionedObject {
  const to = runtime.unfinished<v1.WorkerPool & runtime.VersionedObject>({
    apiVersion: 'workers.example.com/v1',
    kind: 'WorkerPool',
    metadata: runtime.copyMetadataOf(from),
  });
  if (runtime.isPresent(from.spec)) to.spec = workerPoolSpecFromHub(from.spec);
  if (from.status !== undefined) to.status = workerPoolStatusFromHub(from.status);
  return to;
}

function workerPoolSpecToHub(from: v1.WorkerPoolSpec): hub.WorkerPoolSpec {
  const to: hub.WorkerPoolSpec = { workers: runtime.orElse(from.workers, 1) };
  if (from.memory !== undefined) to.memory = from.memory;
  return to;
}

function workerPoolSpecFromHub(from: hub.WorkerPoolSpec): v1.WorkerPoolSpec {
  const to: v1.WorkerPoolSpec = { workers: from.workers };
  if (from.memory !== undefined) to.memory = from.memory;
  return to;
}

function workerPoolStatusToHub(from: v1.WorkerPoolStatus): hub.WorkerPoolStatus {
  const to: hub.WorkerPoolStatus = {};
  if (from.running !== undefined) to.running = from.running;
  if (from.selector !== undefined) to.selector = from.selector;
  if (from.queued !== undefined) to.queued = from.queued;
  return to;
}

function workerPoolStatusFromHub(from: hub.WorkerPoolStatus): v1.WorkerPoolStatus {
  const to: v1.WorkerPoolStatus = {};
  if (from.running !== undefined) to.running = from.running;
  if (from.selector !== undefined) to.selector = from.selector;
  if (from.queued !== undefined) to.queued = from.queued;
  return to;
}
