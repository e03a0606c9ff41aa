// Code generated from the API types. DO NOT EDIT.

import * as runtime from '../../../../../apiserver/runtime.js';
import type * as v1 from '../../v1/types.js';

export function copyWorkerPool(from: v1.WorkerPool): v1.WorkerPool {
  const to: v1.WorkerPool = { apiVersion: from.apiVersion, kind: from.kind, metadata: runtime.copyMetadataOf(from) };
  if (from.spec !== undefined) to.spec = copyWorkerPoolSpec(from.spec);
  if (from.status !== undefined) to.status = copyWorkerPoolStatus(from.status);
  return to;
}

function copyWorkerPoolSpec(from: v1.WorkerPoolSpec): v1.WorkerPoolSpec {
  const to: v1.WorkerPoolSpec = {};
  if (from.workers !== undefined) to.workers = from.workers;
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
