import { runCommandLine } from '../../../../src/apiserver/index.js';
import { api } from './api.js';

await runCommandLine(api);
