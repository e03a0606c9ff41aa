import { expect } from 'chai';
import { byUser } from '../../../src/apiserver/fairness/flows.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { GROUP, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { useApiServers } from '../../support/api-server.js';
import { gatedApi } from '../../support/gate.js';
import { classifierOf, level, schema } from './flows.js';

const authenticator = {
  authenticate: ({ headers: { user } }) => ({
    username: user,
    groups: user === 'admin' ? ['system:masters'] : [],
    extra: {},
  }),
};
const refusalIn = ({ code, body, headers }) => [code, body.reason, headers['retry-after']];
const REFUSAL = [429, 'TooManyRequests', '1'];

describe('a server with a noisy user', () => {
  const start = useApiServers();
  const create = (server, user, metadata = {}) =>
    server.post(SHELVES, shelf(undefined, {}, { generateName: 's-', ...metadata }), { user });

  it("queues its surplus writes, refuses those past its queue, and serves others' writes, its reads and the admin", async () => {
    const gate = gatedApi();
    const classify = classifierOf(
      [schema('users', { subjects: [{ kind: 'User', user: { name: 'noisy' } }] })],
      [level('users')],
    );
    const server = await start({ api: gate.api, authenticator, classify, flags: { maxMutatingRequestsInflight: 4 } });
    const pending = Array.from({ length: 6 }, () => create(server, 'noisy'));
    await eventually(() => expect([gate.held.length, server.seats.writes.queued]).to.deep.equal([3, 3]));
    expect(refusalIn(await create(server, 'noisy'))).to.deep.equal(REFUSAL);
    expect((await server.get(SHELVES, { user: 'noisy' })).code).to.equal(200);

    pending.push(create(server, 'quiet'), create(server, 'admin'));
    await eventually(() => expect(gate.held).to.have.length(5));
    gate.open();
    expect((await Promise.all(pending)).map(({ code }) => code)).to.deep.equal(Array(8).fill(201));
    await eventually(() => expect(server.seats.writes.taken).to.equal(0));
    expect((await server.get('/metrics', { user: 'admin' })).text).to.include(
      'apiserver_flowcontrol_rejected_requests_total{flow_schema="users",priority_level="users",reason="queue-full"} 1',
    );
  });

  it('refuses a request that has waited for a quarter of its time, and serves probes and watches meanwhile', async () => {
    const server = await start({ authenticator, flags: { maxRequestsInflight: 1, requestTimeoutMs: 2000 } });
    server.seats.reads.tryTake(byUser({ username: 'someone', groups: [] }, undefined));
    const others = [server.get('/livez'), server.get('/readyz'), server.watch(SHELVES)];
    expect(refusalIn(await server.get(SHELVES, { user: 'late' }))).to.deep.equal(REFUSAL);
    expect((await Promise.all(others)).map(({ code }) => code)).to.deep.equal([200, 200, 200]);
  });

  it('refuses its watches past its share, until one closes', async () => {
    const server = await start({ authenticator, flags: { maxWatches: 4 } });
    const watches = [];
    for (const user of ['noisy', 'noisy', 'noisy', 'noisy', 'quiet', 'admin'])
      watches.push(await server.watch(SHELVES, { user }));
    expect(watches.map(({ code }) => code)).to.deep.equal([200, 200, 200, 429, 200, 200]);
    expect([watches[3].headers['retry-after'], (await watches[3].take(1))[0].message]).to.deep.equal([
      '1',
      'Too many watches are open for this user, please try again later (see --max-watches).',
    ]);
    watches[0].hangUp();
    watches[4].hangUp();
    await eventually(async () => expect((await server.watch(SHELVES, { user: 'noisy' })).code).to.equal(200));
  });

  it('refuses its large uploads past its share of the memory, and takes those of another', async () => {
    const server = await start({ authenticator });
    const headers = { user: 'noisy', 'content-type': 'application/json', 'content-length': 2_000_000 };
    for (let count = 0; count < 155; count++) server.open('POST', SHELVES, headers).reply.catch(() => undefined);
    await eventually(() => expect(server.seats.writes.taken + server.seats.writes.queued).to.equal(155));
    const annotations = { note: 'x'.repeat(100_000) };
    const { upload, reply } = server.open('POST', SHELVES, headers);
    upload.end(Buffer.alloc(2_000_000));
    const refused = await reply;
    // A reply that came before the body was read would have reset the stream.
    expect(upload.writableLength).to.equal(0);
    expect([refused.code, refused.headers['retry-after']]).to.deep.equal([429, '1']);
    expect((await create(server, 'quiet', { annotations })).code).to.equal(201);
  });

  it('holds no more for its unread watches than its share, and serves the lists of another', async () => {
    const server = await start({ authenticator, protocol: 'h2' });
    const annotations = { note: 'x'.repeat(250_000) };
    for (let count = 0; count < 18; count++) await create(server, 'admin', { annotations });
    const unread = await Promise.all(
      Array.from({ length: 30 }, async () => {
        const { upload, reply } = server.open('GET', `${SHELVES}?watch=true`, { user: 'noisy' });
        upload.end();
        return (await reply).stream;
      }),
    );
    const begun = () => unread.filter((stream) => stream.readableLength > 0);
    await eventually(() => expect(begun()).to.have.length(24));
    expect((await server.get(SHELVES, { user: 'quiet' })).body.items).to.have.length(18);
    const stalled = begun();
    expect(stalled).to.have.length(24);

    for (const stream of stalled) stream.close();
    await eventually(() => expect(begun().filter((stream) => !stalled.includes(stream))).to.have.length(6));
  });

  it('answers another user between the steps of its long write', async () => {
    const finished = [];
    const server = await start({ authenticator });
    const labels = Object.fromEntries(Array.from({ length: 20_000 }, (_, index) => [`l${index}`, '']));
    const path = `${SHELVES}/wide?fieldManager=a&dryRun=All`;
    const headers = { user: 'noisy', 'content-type': 'application/apply-patch+yaml' };
    const wide = { apiVersion: `${GROUP}/v1`, kind: 'Shelf', ...shelf('wide', {}, { labels }) };
    const applies = [1, 2, 3].map(async () => finished.push((await server.patch(path, wide, headers)).code));
    let gets = 0;
    for (; finished.length < 3; gets++) await server.get(SHELVES, { user: 'quiet' });
    await Promise.all(applies);
    expect(finished).to.deep.equal([201, 201, 201]);
    expect(gets).to.be.above(12);
  });
});
