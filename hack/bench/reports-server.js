import { runCommandLine } from '../../dist/apiserver/index.js';
import { reports } from '../../dist/examples/reports/reports.js';

await runCommandLine({ name: 'reports-apiserver', version: '0.0.0', resources: [reports] });
