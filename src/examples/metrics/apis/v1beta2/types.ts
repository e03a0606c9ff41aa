/** @group custom.metrics.k8s.io */

import type { HubObject, Quantity, Time } from '../../../../apiserver/index.js';

/**
 * The values of one metric. Its plural is that of the objects described, since that is what the path names.
 * @plural services
 */
export interface MetricValueList extends HubObject {
  items: MetricValue[];
}

/** One metric of one object. */
export interface MetricValue {
  describedObject: { apiVersion: string; kind: string; namespace: string; name: string };
  metric: { name: string };
  /** When it was measured. */
  timestamp: Time;
  value: Quantity;
}
