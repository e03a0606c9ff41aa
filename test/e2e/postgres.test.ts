import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { inCheckout } from '../../hack/checkout.js';
import { HttpsClient } from '../../src/testing/control-plane/https-client.js';
import { Child } from '../../src/testing/programs/child.js';
import { postgres, usePostgres } from '../support/postgres.js';
import { eventually, freshNamespace, plane, server, useCluster } from './support/index.js';
import { GROUP, order, ordersIn, pizza, pizzasIn, topping, TOPPINGS } from './support/restaurant.js';

const START = { timeoutMs: 120_000 };

describe('three servers on one PostgreSQL database', function () {
  this.timeout(240_000);
  useCluster();
  usePostgres();
  const children = [];
  let dir, clients, namespace, pizzas;

  async function serve(name, url) {
    const child = new Child([
      ...[process.execPath, inCheckout('dist/main.js'), '--bind-address=127.0.0.1', '--secure-port=0'],
      ...[`--kubeconfig=${server.account.kubeconfig}`, `--cert-dir=${join(dir, name)}`],
      ...[`--storage=${url}`, `--storage-password-file=${join(dir, 'password')}`],
    ]);
    children.push(child);
    const serving = () => /^.*"serving".*$/m.exec(child.stderr)?.[0] ?? expect.fail(child.stderr);
    const { port } = JSON.parse(await eventually(serving, START));
    const ca = await readFile(join(dir, name, 'apiserver.crt'), 'utf8');
    const client = new HttpsClient({ port, ca, admin: plane.admin });
    await eventually(() => client.requestOk('/readyz'), START);
    return client;
  }

  before('start them at once, on an empty database', async () => {
    dir = await mkdtemp(join(tmpdir(), 'postgres-servers-'));
    await writeFile(join(dir, 'password'), postgres.password);
    const url = Object.assign(new URL(await postgres.createDatabase()), { password: '' }).href;
    clients = await Promise.all(['a', 'b', 'c'].map((name) => serve(name, url)));
    await clients[0].requestOk(TOPPINGS, { body: topping('tomato', 1) });
  });
  beforeEach(async () => {
    namespace = await freshNamespace();
    pizzas = pizzasIn(namespace);
  });
  after(async () => {
    await Promise.all(children.map((child) => child.stop('SIGKILL')));
    if (dir) await rm(dir, { recursive: true });
  });

  const through = (index) => clients[index % clients.length];
  const post = (index, name, query = '') =>
    through(index).request(pizzas + query, { body: pizza(name, { tomato: 1 }) });

  it('show a write through one to the next read through another', async () => {
    for (let index = 0; index < 6; index++) {
      const { status, body } = await post(index, `p${index}`);
      expect(status).to.equal(201);
      expect(await through(index + 1).requestOk(`${pizzas}/p${index}`)).to.deep.equal(body);
      await through(index + 2).requestOk(`${pizzas}/p${index}`, { method: 'DELETE' });
      expect((await through(index).request(`${pizzas}/p${index}`)).status).to.equal(404);
    }
  });

  it('let a watch move from one to the next, with no event lost or repeated', async () => {
    let { resourceVersion } = (await through(2).requestOk(pizzas)).metadata;
    const events = [];
    for (let index = 0; index < 3; index++) {
      await post(index + 1, `between${index}`);
      const watch = await through(index).stream(`${pizzas}?watch=true&resourceVersion=${resourceVersion}`);
      await post(index + 2, `during${index}`);
      events.push(await watch.next(), await watch.next());
      watch.close();
      ({ resourceVersion } = events.at(-1).object.metadata);
    }
    expect(events.map(({ object }) => object.metadata.name).join(' ')).to.equal(
      'between0 during0 between1 during1 between2 during2',
    );
  });

  it("honour each other's continue tokens, at the first page's revision", async () => {
    for (const name of ['a', 'b', 'c']) await post(0, name);
    const pages = [await through(0).requestOk(`${pizzas}?limit=1`)];
    await through(1).requestOk(`${pizzas}/b`, { method: 'DELETE' });
    await post(2, 'bb');
    for (const index of [1, 2]) {
      pages.push(await through(index).requestOk(`${pizzas}?limit=1&continue=${pages.at(-1).metadata.continue}`));
    }
    expect(pages.flatMap(({ items }) => items.map(({ metadata }) => metadata.name))).to.deep.equal(['a', 'b', 'c']);
  });

  it('together admit exactly the count of a quota', async () => {
    const quotas = `/api/v1/namespaces/${namespace}/resourcequotas`;
    const limit = (name, count) =>
      plane.client.requestOk(quotas, {
        body: { metadata: { name }, spec: { hard: { [`count/pizzas.${GROUP}`]: count } } },
      });
    const allAnswer = (text) =>
      eventually(async () => {
        for (const index of [0, 1, 2]) expect((await post(index, 'probe', '?dryRun=All')).text).to.include(text);
      });
    // A second quota of 0 shows when a server knows the first, as both come by one watch.
    await limit('oven', '7');
    await limit('marker', '0');
    await allAnswer('exceeded quota: marker');
    await plane.client.requestOk(`${quotas}/marker`, { method: 'DELETE' });
    await allAnswer('"kind":"Pizza"');

    const replies = await Promise.all(Array.from({ length: 30 }, (_, index) => post(index, `p${index}`)));
    expect(replies.map(({ status }) => status).sort()).to.deep.equal([...Array(7).fill(201), ...Array(23).fill(403)]);
    expect((await through(0).requestOk(pizzas)).items).to.have.length(7);
  });

  it('together let exactly 50 of 200 racing orders have 50 portions', async () => {
    await through(0).requestOk(TOPPINGS, { body: topping('truffle', 9, 50) });
    await through(1).requestOk(pizzas, { body: pizza('tartufo', { tomato: 2, truffle: 1 }) });
    const orders = ordersIn(namespace);
    const reserved = async () => (await through(2).requestOk(TOPPINGS)).items.map(({ status }) => status.reserved);

    const place = (_, index) => through(index).request(orders, { body: order(`o${index}`, 'tartufo') });
    const replies = await Promise.all(Array.from({ length: 200 }, place));
    expect(replies.map(({ status }) => status).sort()).to.deep.equal([...Array(50).fill(201), ...Array(150).fill(403)]);
    expect((await through(0).requestOk(orders)).items).to.have.length(50);
    expect(await reserved()).to.deep.equal([100, 50]);

    await Promise.all(clients.map((client) => client.requestOk(orders, { method: 'DELETE' })));
    expect(await reserved()).to.deep.equal([0, 0]);
  });

  it('answer discovery with 200 and data with 503 while the database is down, and then go on', async () => {
    const { body: kept } = await post(0, 'kept');
    await postgres.stop();
    try {
      for (const [index, client] of clients.entries()) {
        const statusOf = async (path, method = 'GET') => (await client.request(path, { method })).status;
        expect({
          discovery: await statusOf(`/apis/${GROUP}/v1beta1`),
          ready: await statusOf('/readyz'),
          get: await statusOf(`${pizzas}/kept`),
          missing: await statusOf(`${pizzas}/missing`),
          list: await statusOf(pizzas),
          delete: await statusOf(`${pizzas}/missing`, 'DELETE'),
          create: (await post(index, 'refused')).status,
        }).to.deep.equal({ discovery: 200, ready: 200, get: 503, missing: 503, list: 503, delete: 503, create: 503 });
      }
    } finally {
      await postgres.start();
    }
    for (const client of clients)
      expect((await eventually(() => client.requestOk(pizzas))).items).to.deep.equal([kept]);
    expect((await post(1, 'later')).status).to.equal(201);
  });
});
