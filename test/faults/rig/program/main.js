// The built server, with the restaurant and the kinds of two CRDs. `--crd` would serve those in the restaurant's place.
import './clock.js';
import { fileURLToPath } from 'node:url';
import { loadCrds, runCommandLine } from '../../../../dist/apiserver/index.js';
import { restaurant } from '../../../../dist/restaurant/index.js';

if (process.env.DIE_AT_WRITE) await import('./die-at-write.js');

const crds = await loadCrds(fileURLToPath(new URL('crds.yaml', import.meta.url)));
const resources = [...restaurant.resources, ...crds.resources()];
await runCommandLine({ name: 'pizza-apiserver', version: '0.0.0', ...restaurant, resources });
