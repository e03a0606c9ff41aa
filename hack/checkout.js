import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path in this checkout, wherever the script was run from. */
export const inCheckout = (...names) => join(fileURLToPath(new URL('..', import.meta.url)), ...names);
