// The restaurant, and beside it a kind whose objects may be 32 MiB.
import { runCommandLine } from '../../dist/apiserver/index.js';
import { reports } from '../../dist/examples/reports/reports.js';
import { restaurant } from '../../dist/restaurant/index.js';

const resources = [...restaurant.resources, reports];
await runCommandLine({ ...restaurant, name: 'bench-apiserver', version: '0.0.0', resources });
