import { inGroup, runCommandLine } from '../../dist/apiserver/index.js';
import { reports } from '../../dist/examples/reports/reports.js';

const group = process.env.BENCH_GROUP;
const resources = [group ? inGroup(reports, group) : reports];
await runCommandLine({ name: 'reports-apiserver', version: '0.0.0', resources });
