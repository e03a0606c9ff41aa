import { once } from 'node:events';
import { get } from 'node:https';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { openWebSocket, tokenSubprotocol } from '../support/web-socket.js';
import { eventually, plane, server } from './support/index.js';
import { GROUP, mergePatch, order, ordersIn, pizza, useRestaurant } from './support/restaurant.js';

const TIME = '2030-01-02T03:04:05Z';
const condition = (type) => ({ type, status: 'True', lastTransitionTime: TIME, reason: type, message: '' });
const BAKING = { phase: 'Baking', conditions: [condition('Started')] };
const READY = { phase: 'Ready', conditions: [condition('Started'), condition('Ready')] };

describe('orders/log', () => {
  const here = useRestaurant();
  let orders, lunch, log, placed;
  beforeEach(async () => {
    orders = ordersIn(here.namespace);
    [lunch, log] = [`${orders}/lunch`, `${orders}/lunch/log`];
    await here.create(pizza('house', { tomato: 3 }));
    const time = (await plane.client.requestOk(orders, { body: order('lunch', 'house', 2) })).metadata
      .creationTimestamp;
    placed = `${time} Ordered 2 x house\n${time} Reserved 6 x tomato\n`;
  });
  // The toppings are shared with other tests, and an order holds some.
  afterEach(() => plane.client.request(`${lunch}?gracePeriodSeconds=0`, { method: 'DELETE' }));

  const setStatus = async (status) => expect((await mergePatch(`${lunch}/status`, { status })).status).to.equal(200);
  const tls = ({ cert, key }) => ({ ca: plane.authorities.serving.cert, cert, key });
  const webSocket = (path, { as = plane.admin, to = plane, protocols = [] } = {}) =>
    openWebSocket(to.client.url.replace('https', 'wss') + path, { ...tls(as), protocols });

  async function follow(query) {
    const [input] = await once(get(`${plane.client.url}${log}?follow=true&${query}`, tls(plane.admin)), 'response');
    const lines = createInterface({ input })[Symbol.asyncIterator]();
    return async () => (await lines.next()).value;
  }

  it('gives the steps so far, and refuses a bad tailLines', async () => {
    expect(await here.kubectl(['get', '--raw', log])).to.equal(placed);
    expect((await plane.client.request(`${log}?tailLines=-1`)).body).to.include({
      code: 422,
      message: `Order.${GROUP} "lunch" is invalid: tailLines: Invalid value: -1: must be greater than or equal to 0`,
    });
  });

  it('follows in chunks until the order is ready', async () => {
    const next = await follow('tailLines=0');
    await setStatus(BAKING);
    expect(await next()).to.equal(`${TIME} Baking`);
    await setStatus(READY);
    expect([await next(), await next()]).to.deep.equal([`${TIME} Ready`, undefined]);
  });

  it('follows a deletion until the order is gone', async () => {
    await setStatus(BAKING);
    const next = await follow('tailLines=0');
    await plane.client.requestOk(lunch, { method: 'DELETE' });
    expect(await next()).to.match(/^\S+Z Deletion requested$/);
    await plane.client.requestOk(`${lunch}?gracePeriodSeconds=0`, { method: 'DELETE' });
    expect(await next()).to.equal(undefined);
  });

  for (const [protocol, encoding] of [
    ['binary.k8s.io', 'utf8'],
    ['base64.binary.k8s.io', 'base64'],
  ]) {
    it(`follows over a WebSocket with ${protocol}`, async () => {
      const { rest, closed } = await webSocket(`${log}?follow=true`, { protocols: [protocol] });
      await setStatus(READY);
      const text = (await rest()).map((message) => Buffer.from(message, encoding)).join('');
      expect([text, await closed]).to.deep.equal([`${placed}${TIME} Baking\n${TIME} Ready\n`, '1000']);
    });
  }

  it('has a watch over a WebSocket beside it', async () => {
    const { socket, take } = await webSocket(`${orders}?watch=true`);
    const phases = async () =>
      (await take(1)).map(JSON.parse).map(({ type, object }) => `${type} ${object.status.phase}`);
    try {
      expect(await phases()).to.deep.equal(['ADDED Pending']);
      await setStatus(BAKING);
      expect(await phases()).to.deep.equal(['MODIFIED Baking']);
    } finally {
      socket.terminate();
    }
  });

  async function grantGet(user, name, resource) {
    const rbac = `/apis/rbac.authorization.k8s.io/v1/namespaces/${here.namespace}`;
    const rules = [{ apiGroups: [GROUP], resources: [resource], verbs: ['get'] }];
    await plane.client.requestOk(`${rbac}/roles`, { body: { metadata: { name }, rules } });
    await plane.client.requestOk(`${rbac}/rolebindings`, {
      body: { metadata: { name }, roleRef: { kind: 'Role', name }, subjects: [{ kind: 'User', name: user.name }] },
    });
    // Once kube-apiserver knows the binding, so that the server has no refusal to cache.
    await eventually(() => plane.client.requestOk(resource === 'orders' ? lunch : log, { as: user }));
  }

  it('is granted apart from orders, through the aggregator and past it, over either transport', async () => {
    const [waiter, guest] = await Promise.all(['waiter', 'guest'].map((name) => plane.users.withCertificate(name)));
    await grantGet(waiter, 'waiter', 'orders');
    await grantGet(guest, 'guest', 'orders/log');
    for (const to of [plane, server]) {
      const codesFor = async (as) => ({
        order: (await to.client.request(lunch, { as })).status,
        log: (await to.client.request(log, { as })).status,
        webSocket: (await webSocket(log, { as, to })).code,
      });
      expect(await codesFor(waiter)).to.deep.equal({ order: 200, log: 403, webSocket: 403 });
      expect(await codesFor(guest)).to.deep.equal({ order: 403, log: 200, webSocket: 101 });
    }
  });

  it('takes a token in a subprotocol, through the aggregator and past it', async () => {
    const robot = await plane.users.serviceAccount(here.namespace, 'robot');
    await grantGet(robot, 'robot', 'orders/log');
    for (const to of [plane, server]) {
      const bearing = (token) => webSocket(log, { as: {}, to, protocols: [tokenSubprotocol(token), 'binary.k8s.io'] });
      expect((await (await bearing(robot.token)).rest()).join('')).to.equal(placed);
      expect((await bearing('made-up')).code).to.equal(401);
    }
  });
});
