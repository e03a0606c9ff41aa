import { defineResource, inGroup } from '../../apiserver/index.js';
import { kinds } from './apis/generated/index.js';

/** Its types mark the fields that `kubectl scale` works on. */
const pools = defineResource(kinds.WorkerPool);

/** The API has been renamed. Old clients and new ones see the same objects. */
export const workerPools = [pools, inGroup(pools, 'fleet.example.org')];
