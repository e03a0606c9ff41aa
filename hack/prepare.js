import { compile } from './compile.js';
import { progress, runScript } from './script.js';

// npm runs this before it packs, and at the end of an install, which must not start another.
if (process.env.npm_command === 'pack') await runScript();
else await compile(progress);
