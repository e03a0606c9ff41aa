import { expect } from 'chai';
import { register, servedVersions, unregister } from '../../../src/testing/control-plane/api-services.js';
import { eventually, freshNamespace, plane } from '../support/index.js';
import { newShelf, Shelf, shelvesIn } from './api.js';
import { startForwarder } from './forwarder.js';
import { http2Caller, SERVICE, tally, useOwnServers } from './own-servers.js';

const WRITERS = 16;
const READERS = 4;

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
    // As a rule none fails. But a write can fail inside the aggregator whenever that changes connection.
    const failed = writes.filter((status) => status !== 201);
    expect(failed).to.deep.equal(failed.map(() => 503));
    expect(failed.length).to.be.at.most(WRITERS);
  });
});
