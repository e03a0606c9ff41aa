import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { register, servedVersions, unregister } from '../../../src/testing/control-plane/api-services.js';
import { rejection } from '../../client/fake-cluster.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { newShelf, Shelf, shelvesIn } from './api.js';
import { startForwarder } from './forwarder.js';
import { http2Caller, SERVICE, tally, useOwnServers } from './own-servers.js';

const WRITERS = 16;
const READERS = 4;
const WRITE_INTERVAL_MS = 20;

describe('SIGTERM to one of two servers behind the aggregator', function () {
  this.timeout(120_000);
  const start = useOwnServers();
  const versions = servedVersions({ kinds: [Shelf] });
  let leaving, staying, service, caller;

  before(async () => {
    [leaving, staying] = await Promise.all([start('leaving'), start('staying')]);
    service = await startForwarder(leaving.port);
    await register(plane.client, versions, { ...SERVICE, port: service.port, ca: plane.authorities.serving.cert });
    caller = http2Caller(plane.client.url, plane.admin);
  });
  beforeEach('bring back the server that left, as the one to stay', async () => {
    if (leaving.daemon.pid !== undefined) return;
    await leaving.daemon.start();
    [leaving, staying] = [staying, leaving];
  });
  after(async () => {
    caller?.close();
    await unregister(plane.client, versions);
    service?.close();
  });

  it('exits with 0, fails no read, ends its watches cleanly, and hands the writes over', async () => {
    const shelves = shelvesIn(await freshNamespace());
    const none = `${shelves}?fieldSelector=metadata.name%3Dnone`;
    const watches = await Promise.all([1, 2, 3].map(() => plane.client.stream(`${none}&watch=true`)));
    const [reads, writes] = [[], []];
    let isOver = false;
    async function repeat(outcomes, headers, body) {
      while (!isOver) outcomes.push(await caller.send(headers, body));
    }
    const post = { ':path': shelves, ':method': 'POST', 'content-type': 'application/json' };
    const load = [
      ...Array.from({ length: WRITERS }, () => repeat(writes, post, newShelf)),
      ...Array.from({ length: READERS }, () => repeat(reads, { ':path': none })),
    ];

    try {
      await eventually(() => expect(writes.length).to.be.above(100));
      service.target = staying.port;
      expect(await leaving.daemon.stop()).to.equal(0);
      await eventually(async () => expect((await staying.client.requestOk(shelves)).items.length).to.be.above(100));
    } finally {
      isOver = true;
      await Promise.all(load);
    }

    expect(watches.map(({ status }) => status)).to.deep.equal([200, 200, 200]);
    expect(await Promise.all(watches.map((watch) => watch.next()))).to.deep.equal([undefined, undefined, undefined]);
    expect(tally(reads)).to.deep.equal({ 200: reads.length });
    expect(tally(writes)).to.deep.equal({ 201: writes.length });
  });

  /** Stops the server under `load`, which makes writes with `write` until `isOver()`. Gives their status codes. */
  async function stopUnder(load) {
    const shelves = shelvesIn(await freshNamespace());
    const post = { ':path': shelves, ':method': 'POST', 'content-type': 'application/json' };
    const writes = [];
    let isOver = false;
    const write = async () => writes.push(await caller.send(post, newShelf));
    const finished = load(write, () => isOver);
    try {
      await eventually(() => expect(writes.length).to.be.above(100));
      service.target = staying.port;
      expect(await leaving.daemon.stop()).to.equal(0);
      await eventually(async () => expect((await staying.client.requestOk(shelves)).items.length).to.be.above(20));
    } finally {
      isOver = true;
      await finished;
    }
    return writes;
  }

  it('fails no write of writers that wait for each answer, with no reader beside them', async () => {
    const writes = await stopUnder((write, isOver) =>
      Promise.all(
        Array.from({ length: WRITERS }, async () => {
          while (!isOver()) await write();
        }),
      ),
    );
    expect(tally(writes)).to.deep.equal({ 201: writes.length });
  });

  it('fails no write when new ones come whether or not the last was answered', async () => {
    const writes = await stopUnder(async (write, isOver) => {
      const started = [];
      while (!isOver()) {
        started.push(write());
        await sleep(WRITE_INTERVAL_MS);
      }
      await Promise.all(started);
    });
    expect(tally(writes)).to.deep.equal({ 201: writes.length });
  });

  // A GOAWAY fails this write every time, where under load it fails only the unlucky ones.
  it('serves a write that was still on its way when the port closed', async () => {
    const shelves = shelvesIn(await freshNamespace());
    await plane.client.requestOk(shelves);
    service.freeze();
    const padding = 'x'.repeat(12_000);
    const body = { ...newShelf, metadata: { name: 'late', annotations: { padding } } };
    const write = plane.client.request(shelves, { body });
    await eventually(() => expect(service.heldBytes()).to.be.above(padding.length));

    service.target = staying.port;
    const exit = leaving.daemon.stop();
    await eventually(async () =>
      expect((await rejection(leaving.client.request('/livez'))).code).to.equal('ECONNREFUSED'),
    );
    await service.resume();
    expect([(await write).status, await exit]).to.deep.equal([201, 0]);
  });
});
