// `dev` starts the next server and controller before a save, with this as Node's `--import`. Most of a start is spent on
// loading the library and its kubeconfig reader, so that is done now. The project's code waits for the input to end.
import { once } from 'node:events';
import '@kubernetes/client-node';
import '../apiserver/index.js';
import '../client/index.js';

await once(process.stdin.resume(), 'end');
