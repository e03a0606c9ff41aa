import type { Int32, Quantity, VersionedObject } from '../../../../apiserver/index.js';

export interface WorkerPool extends VersionedObject {
  /** @default {} */
  spec?: WorkerPoolSpec;
  status?: WorkerPoolStatus;
}

export interface WorkerPoolSpec {
  workers?: Int32;
  memory?: Quantity;
}

export interface WorkerPoolStatus {
  running?: Int32;
  selector?: string;
  queued?: Int32;
}
