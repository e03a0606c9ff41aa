import type { VersionedObject } from '../../../../apiserver/index.js';
import type { MetricValue } from '../hub/types.js';

export type { MetricValue };

export interface MetricValueList extends VersionedObject {
  items: MetricValue[];
}
