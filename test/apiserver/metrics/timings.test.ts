import { expect } from 'chai';
import { Histogram, Registry } from 'prom-client';
import { Timings } from '../../../src/apiserver/metrics/timings.js';

describe('Timings', () => {
  const definition = { name: 'wait_seconds', help: 'How long it took.', buckets: [0.005, 1, 2.5] };

  it('writes what prom-client writes for the same observations', async () => {
    const registry = new Registry();
    const histogram = new Histogram({ ...definition, labelNames: ['verb', 'name'], registers: [registry] });
    const timings = new Timings(definition);
    for (const name of ['', 'plain', 'a "b" \\ c\nd']) {
      for (const seconds of [0, 0.005, 0.006, 1, 2.5, 2.6, 100]) {
        histogram.observe({ verb: 'GET', name }, seconds);
        timings.series({ verb: 'GET', name })(seconds);
      }
    }
    expect(timings.text()).to.equal(await registry.metrics());
  });

  it('leaves out a series that has observed nothing', () => {
    const timings = new Timings(definition);
    timings.series({ verb: 'GET' });
    expect(timings.text()).to.equal('# HELP wait_seconds How long it took.\n# TYPE wait_seconds histogram\n');
  });
});
