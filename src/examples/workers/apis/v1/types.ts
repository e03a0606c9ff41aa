/** @group workers.example.com */

import type { HubObject, Int32, Quantity } from '../../../../apiserver/index.js';

/** Some workers that take jobs from one queue. */
export interface WorkerPool extends HubObject {
  /** @default {} */
  spec: WorkerPoolSpec;
  status?: WorkerPoolStatus;
}

export interface WorkerPoolSpec {
  /**
   * How many workers there should be.
   * @default 1
   * @minimum 0
   * @maximum 100
   * @scale replicas
   * @column Workers
   */
  workers: Int32;
  /** The memory of each. */
  memory?: Quantity;
}

export interface WorkerPoolStatus {
  /**
   * How many workers there are.
   * @scale current
   */
  running?: Int32;
  /**
   * The label selector of the workers' pods.
   * @scale selector
   */
  selector?: string;
  /**
   * How many jobs wait.
   * @minimum 0
   */
  queued?: Int32;
}
