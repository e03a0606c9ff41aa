import { deleteOwn } from '../json.js';
import type { ObjectMeta } from './types.js';

const isEmpty = (value: unknown): boolean =>
  value === undefined ||
  value === '' ||
  (typeof value === 'object' && value !== null && Object.keys(value).length === 0);

/** Drops what Kubernetes never writes out, in place, so that `labels: {}` and no labels are the same object. */
export function tidyMetadata(metadata: ObjectMeta): void {
  for (const [field, value] of Object.entries(metadata)) {
    if (field === 'selfLink' || isEmpty(value)) deleteOwn(metadata, field);
  }
}
