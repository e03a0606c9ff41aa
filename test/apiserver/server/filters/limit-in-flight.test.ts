import { expect } from 'chai';
import { Seats } from '../../../../src/apiserver/server/filters/limit-in-flight.js';
import { eventually } from '../../../../src/testing/control-plane/eventually.js';
import { shelf, SHELVES } from '../../../fixtures/library-objects.js';
import { useApiServers } from '../../../support/api-server.js';
import { gatedApi } from '../../../support/gate.js';

describe('Seats', () => {
  function takeAll(seats, user) {
    let count = 0;
    while (count < 1000 && seats.take(user)) count++;
    return count;
  }

  it('gives each greedy user three quarters of what is left, and never more than the limit in all', () => {
    const seats = new Seats(400);
    expect([...'abcdefg'].map((user) => takeAll(seats, user))).to.deep.equal([300, 75, 19, 4, 1, 1, 0]);
    expect(seats.taken).to.equal(400);
  });

  it('has no limit at 0', () => expect(takeAll(new Seats(0), 'a')).to.equal(1000));
});

describe('the limit on requests in flight', () => {
  const start = useApiServers();
  const authenticator = {
    authenticate: ({ headers: { user } }) => ({
      username: user,
      groups: user === 'admin' ? ['system:masters'] : [],
      extra: {},
    }),
  };

  it("refuses a noisy user's surplus writes with 429, and serves others' writes, its reads and the admin", async () => {
    const gate = gatedApi();
    const server = await start({ api: gate.api, authenticator, flags: { maxMutatingRequestsInflight: 4 } });
    const pending = [];
    const post = (user) => server.post(SHELVES, shelf(undefined, {}, { generateName: 's-' }), { user });
    async function hold(user) {
      pending.push(post(user));
      await eventually(() => expect(gate.held).to.have.length(pending.length));
    }

    for (const user of ['noisy', 'noisy', 'noisy']) await hold(user);
    const refused = await post('noisy');
    expect([refused.code, refused.body.reason, refused.headers['retry-after']]).to.deep.equal([
      429,
      'TooManyRequests',
      '1',
    ]);
    expect((await server.get(SHELVES, { user: 'noisy' })).code).to.equal(200);

    await hold('quiet');
    expect((await post('late')).code).to.equal(429);
    await hold('admin');

    gate.open();
    expect((await Promise.all(pending)).map(({ code }) => code)).to.deep.equal([201, 201, 201, 201, 201]);
    await eventually(() => expect(server.seats.writes.taken).to.equal(0));
    expect((await post('noisy')).code).to.equal(201);
  });

  it('serves health checks and watches when every seat for reads is taken', async () => {
    const server = await start({ flags: { maxRequestsInflight: 1 } });
    server.seats.reads.take('someone');
    const codes = [
      await server.get(SHELVES),
      await server.get('/livez'),
      await server.get('/readyz'),
      await server.watch(SHELVES),
    ];
    expect(codes.map(({ code }) => code)).to.deep.equal([429, 200, 200, 200]);
  });
});

describe('a server that is stopping', () => {
  const start = useApiServers();

  it('waits for the requests in flight, and tells new ones to retry', async () => {
    const gate = gatedApi();
    const server = await start({ api: gate.api });
    const write = server.post(SHELVES, shelf('last'));
    await eventually(() => expect(gate.held).to.have.length(1));
    let isIdle = false;
    const idle = server.requests.close().then(() => (isIdle = true));

    const { code, headers } = await server.get(SHELVES);
    expect([code, headers['retry-after'], isIdle]).to.deep.equal([503, '1', false]);
    gate.open();
    expect((await write).code).to.equal(201);
    await idle;
  });
});
