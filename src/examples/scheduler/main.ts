import { runCommandLine } from '../../apiserver/index.js';
import { defineScheduler } from '../../scheduler/index.js';

/** Fills one node before it starts on the next, so that an autoscaler can take away the empty ones. */
const packer = defineScheduler('packer', {
  filter: (_pod, { node }) => (node.metadata.labels?.['example.com/draining'] ? 'node(s) were draining' : undefined),
  score: (_pod, { usage }) => usage('cpu') + usage('memory'),
});

await runCommandLine({ name: 'packer', version: '0.0.0', resources: [], controllers: [packer] });
