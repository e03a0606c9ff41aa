import { expect } from 'chai';
import { ControllerMetrics } from '../../../src/apiserver/commands/controller/controller-metrics.js';
import { runReconcileLoop } from '../../../src/client/index.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { manualClock } from '../../client/controller/manual-clock.js';

describe("a controller's metrics", () => {
  const metrics = new ControllerMetrics();
  const valueOf = async (series) =>
    Number(
      (await metrics.text())
        .split('\n')
        .find((line) => line.startsWith(`${series} `))
        ?.split(' ')[1],
    );

  it("count reconciles and the queue's work, under controller-runtime's names", async () => {
    const [clock, stop] = [manualClock(), new AbortController()];
    const stuck = () => new Promise((resolve) => stop.signal.addEventListener('abort', () => resolve(undefined)));
    const steps = [() => Promise.reject(new Error('no')), () => ({ requeueAfterMs: 10 }), () => undefined, stuck];
    let add;
    const subscribe = (enqueue) => ((add = (name) => enqueue({ metadata: { name } })), () => undefined);
    const loop = runReconcileLoop({
      name: 'app',
      triggers: [{ whenSynced: async () => undefined, subscribe }],
      reconcile: async () => steps.shift()(),
      log: silentLogger,
      signal: stop.signal,
      metrics,
      clock,
    });
    add('a');
    await clock.advance(1000);
    for (const name of ['b', 'c', 'c', 'd']) add(name);
    await clock.advance(1);

    const [controller, queue] = ['controller="app"', '{name="app",controller="app"}'];
    for (const [series, value] of Object.entries({
      [`controller_runtime_reconcile_total{${controller},result="success"}`]: 1,
      [`controller_runtime_reconcile_total{${controller},result="error"}`]: 1,
      [`controller_runtime_reconcile_total{${controller},result="requeue_after"}`]: 1,
      [`controller_runtime_reconcile_errors_total{${controller}}`]: 1,
      [`controller_runtime_reconcile_time_seconds_count{${controller}}`]: 3,
      [`controller_runtime_max_concurrent_reconciles{${controller}}`]: 1,
      [`controller_runtime_active_workers{${controller}}`]: 1,
      [`workqueue_adds_total${queue}`]: 6,
      [`workqueue_retries_total${queue}`]: 2,
      [`workqueue_depth${queue}`]: 2,
      [`workqueue_queue_duration_seconds_count${queue}`]: 4,
      [`workqueue_work_duration_seconds_count${queue}`]: 3,
    })) {
      expect(await valueOf(series), series).to.equal(value);
    }
    expect(await valueOf(`workqueue_unfinished_work_seconds${queue}`)).to.be.above(0);
    expect(await valueOf(`workqueue_longest_running_processor_seconds${queue}`)).to.be.above(0);

    stop.abort();
    await loop;
    expect(await valueOf(`workqueue_depth${queue}`)).to.equal(0);
  });

  it('end in _total if they are counters, and only then, as promtool demands', async () => {
    const types = [...(await metrics.text()).matchAll(/^# TYPE (\S+) (\S+)$/gm)];
    expect(types.map(([, name]) => name)).to.include('process_cpu_seconds_total');
    expect(types.filter(([, name, type]) => name.endsWith('_total') !== (type === 'counter'))).to.deep.equal([]);
  });
});
