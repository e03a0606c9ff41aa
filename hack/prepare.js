import { existsSync } from 'node:fs';
import { inCheckout } from './checkout.js';
import { compile } from './compile.js';
import { progress, runScript } from './script.js';

// npm sets NODE_ENV for --omit=dev.
const isProductionInstall = process.env.NODE_ENV === 'production' && !existsSync(inCheckout('node_modules/typescript'));

// npm runs this before it packs, and at the end of an install, which must not start another.
if (process.env.npm_command === 'pack') await runScript();
else if (isProductionInstall) progress('Not building dist: a production install has no compiler');
else await compile(progress);
