import { defineComputedResource } from '../../apiserver/index.js';
import { kinds as workerKinds } from '../workers/apis/generated/index.js';
import { kinds } from './apis/generated/index.js';

/** Serves `namespaces/NAMESPACE/services/NAME/queue_length`, from the WorkerPool of that name, for autoscalers. */
export const metrics = defineComputedResource(kinds.MetricValueList, {
  subresources: {
    async queue_length(name, { namespace, objects }) {
      const pool = await objects.get(workerKinds.WorkerPool, name, namespace);
      if (pool === undefined) return undefined;
      const value = {
        describedObject: { apiVersion: '/v1', kind: 'Service', namespace, name },
        metric: { name: 'queue_length' },
        timestamp: new Date().toISOString(),
        value: String(pool.status?.queued ?? 0),
      };
      return { metadata: {}, items: [value] };
    },
  },
});
