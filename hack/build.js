import { runScript } from './script.js';

await runScript();
