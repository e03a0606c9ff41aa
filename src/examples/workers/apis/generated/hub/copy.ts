// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as hub from '../../v1/types.js';

export function copyWorkerPool(from: hub.WorkerPool): hub.WorkerPool {
  const to = runtime.unfinished<hub.WorkerPool>({ metadata: runtime.copyMetadataOf(from) });
  if (runtime.isPresent(from.spec)) to.spec = copyWorkerPoolSpec(from.spec);
  if (from.status !== undefined) to.status = copyWorkerPoolStatus(from.status);
  return to;
}

function copyWorkerPoolSpec(from: hub.WorkerPoolSpec): hub.WorkerPoolSpec {
  const to: hub.WorkerPoolSpec = { workers: from.workers };
  if (from.memory !== undefined) to.memory = from.memory;
  return to;
}

function copyWorkerPoolStatus(from: hub.WorkerPoolStatus): hub.WorkerPoolStatus {
  const to: hub.WorkerPoolStatus = {};
  if (from.running !== undefined) to.running = from.running;
  if (from.selector !== undefined) to.selector = from.selector;
  if (from.queued !== undefined) to.queued = from.queued;
  return to;
}
