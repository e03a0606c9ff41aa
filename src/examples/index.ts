import type { ApiDefinition } from '../apiserver/index.js';
import { customers } from './customers/customers.js';
import { database } from './customers/database.js';
import { metrics } from './metrics/metrics.js';
import { reports } from './reports/reports.js';
import { helpDeskUrl, tickets } from './tickets/tickets.js';
import { workerPools } from './workers/workers.js';

/** Six groups in one server. */
export const examples: ApiDefinition = {
  name: 'examples-apiserver',
  version: '0.0.0',
  resources: [...workerPools, metrics, reports, customers, tickets],
  flags: [helpDeskUrl],
  dependencies: [database],
};
