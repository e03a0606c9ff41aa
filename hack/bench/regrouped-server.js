// The restaurant under another group. The aggregator keeps one connection for each APIService, so this is how one
// kube-apiserver spreads its requests over several servers.
import { inGroup, runCommandLine } from '../../dist/apiserver/index.js';
import { restaurant } from '../../dist/restaurant/index.js';

const resources = restaurant.resources.map((resource) => inGroup(resource, process.env.BENCH_GROUP));
await runCommandLine({ ...restaurant, name: 'bench-apiserver', version: '0.0.0', resources });
