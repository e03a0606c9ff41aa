import { runCommandLine } from '../apiserver/index.js';
import { examples } from './index.js';

await runCommandLine({ name: 'examples-apiserver', version: '0.0.0', resources: examples(process.env) });
