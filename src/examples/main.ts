import { runCommandLine } from '../apiserver/index.js';
import { examples } from './index.js';

await runCommandLine(examples);
