import { defineResource } from '../../apiserver/index.js';
import { kinds } from './apis/generated/index.js';

/** Too large and too many for etcd, and of no use for long. */
export const reports = defineResource(kinds.Report, {
  maxObjectBytes: 32 * 1024 * 1024,
  expiry: { from: ({ spec }) => spec.supersededAt, afterSeconds: 24 * 3600 },
});
