import { join } from 'node:path';

/** A path in this checkout, wherever the script was run from. */
export const inCheckout = (...names) => join(import.meta.dirname, '..', ...names);
