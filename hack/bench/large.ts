import { randomInt } from 'node:crypto';
import { request } from 'node:https';
import { scheme } from '../../src/examples/reports/apis/generated/index.js';
import type * as Reports from '../../src/examples/reports/reports.js';
import { parseStored } from '../../src/machinery/codec/json-text.js';
import { inCheckout } from '../checkout.js';
import { billOfMaterials } from './bill-of-materials.js';
import { counterOf, forEachUpTo, measure } from './measure.js';
import { ITEM_MARK, MERGE } from './pizzas.js';
import { peakMib } from './processes.js';
import { atMost, figure, shareOf, table } from './report.js';
import { fill, onEachBackend, restartOn } from './stores.js';
import type { Testbed } from './testbed.js';

const COUNT = Number(process.env.BENCH_REPORTS ?? 2000);
const MB = 1e6;
const FLOOD = { count: COUNT * 3, bytes: MB / 4 };

/** Thousands of reports of 2 MB and ten of 30 MB, and then a flood of smaller ones into an empty store. */
export async function large(testbed: Testbed): Promise<void> {
  const command = [...testbed.node, inCheckout('hack/bench/reports-server.js')];
  const handle = await testbed.plane.startServer({ name: 'reports', scheme, command });
  // The index is stamped with the text of the kind's code, so after a fill from the source the server would build it anew.
  const { reports }: typeof Reports = await import(inCheckout('dist/examples/reports/reports.js'));
  const path = `/apis/scans.example.com/v1/namespaces/${await testbed.namespace()}/reports`;
  const specOf = (bytes: number) => JSON.stringify({ image: 'example', document: billOfMaterials(bytes) });
  async function create(name: string, spec: string): Promise<Buffer> {
    const body = `{"apiVersion":"scans.example.com/v1","kind":"Report","metadata":{"name":"${name}"},"spec":${spec}}`;
    const signal = AbortSignal.timeout(120_000);
    const { status, bytes, text } = await handle.client.request(path, { body, signal, as: testbed.user });
    if (status !== 201) throw new Error(`a create answered ${status}: ${text.slice(0, 400)}`);
    return bytes;
  }
  const sample = parseStored(await create('the-sample', specOf(2 * MB)));

  /** Over HTTP/1.1, which has no window to run out. */
  const countAll = () =>
    new Promise<number>((resolve, reject) => {
      const items = counterOf(ITEM_MARK);
      const headers = { authorization: `Bearer ${testbed.user.token}` };
      const target = { host: '127.0.0.1', port: handle.port, ca: testbed.ca };
      request({ ...target, path, headers, agent: false }, (reply) => {
        reply.on('data', (chunk: Buffer) => items.add(chunk));
        reply.on('error', reject).on('end', () => resolve(items.count));
      })
        .on('error', reject)
        .end();
    });

  const row = table(`${figure(COUNT)} reports of 2 MB, and ten of 30 MB`, [
    'Store',
    'Ready in s',
    'After kill -9',
    'Label patch, CPU ms',
    'Full list, s',
    'Peak MiB',
    'Last tenth of 1.5 GB',
  ]);
  await onEachBackend(async (backend, newStore) => {
    const storage = await newStore();
    const objectAt = (index: number) => ({ ...sample, metadata: { ...sample.metadata, name: `r-${index}` } });
    await fill(storage, { resources: [reports], count: COUNT, perTransaction: 1, objectAt });
    const target = await restartOn(testbed, handle, storage);
    async function patchLabel(): Promise<void> {
      const body = JSON.stringify({ metadata: { labels: { seen: String(randomInt(2 ** 32)) } } });
      const items = counterOf('"seen"');
      await target.client.stream(
        { method: 'PATCH', path: `${path}/r-${randomInt(COUNT)}`, headers: MERGE, body },
        (chunk) => items.add(chunk),
      );
      if (items.count === 0) throw new Error('a patch failed');
    }

    let [patchCpuMs, listSeconds] = [NaN, NaN];
    const mib = await peakMib(handle.process.pid, async () => {
      const huge = specOf(30 * MB);
      await forEachUpTo(10, (index) => create(`huge-${index}`, huge));
      patchCpuMs = (await measure(target, { inFlight: 1, seconds: 10 }, patchLabel)).serverCpu;
      const startMs = performance.now();
      const listing = countAll().finally(() => (listSeconds = (performance.now() - startMs) / 1000));
      const [listed] = await Promise.all([listing, measure(target, { inFlight: 40, seconds: 10 }, patchLabel)]);
      if (listed !== COUNT + 10) throw new Error(`the list had ${listed} reports`);
    });
    const killed = await restartOn(testbed, handle, storage, { kill: true });

    await restartOn(testbed, handle, await newStore());
    const spec = specOf(FLOOD.bytes);
    const rates: number[] = [];
    for (let tenth = 0; tenth < 10; tenth++) {
      const startMs = performance.now();
      await forEachUpTo(FLOOD.count / 10, (index) => create(`r-${randomInt(2 ** 32)}-${index}`, spec), 8);
      rates.push(1 / (performance.now() - startMs));
    }
    const kept = shareOf(rates.at(-1) ?? NaN, rates[0] ?? NaN, 0.5);
    row(
      backend,
      atMost(target.readySeconds, 3),
      atMost(killed.readySeconds, 3),
      atMost(patchCpuMs, 100),
      figure(listSeconds),
      atMost(mib, 768),
      kept,
    );
    await handle.restart();
  });
  await handle.remove();
}
