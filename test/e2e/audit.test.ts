import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { kubeconfigFor } from '../../src/apiserver/cluster/kubeconfig-text.js';
import { startFakeCluster } from '../client/fake-cluster.js';
import { loopback } from '../support/certificates.js';
import { eventually, plane, server } from './support/index.js';
import { GROUP, mergePatch, pizza, TOPPINGS, useRestaurant } from './support/restaurant.js';

const POLICY = `
apiVersion: audit.k8s.io/v1
kind: Policy
omitManagedFields: true
rules:
  - { level: None, resources: [{ group: ${GROUP}, resources: [toppings] }] }
  - { level: RequestResponse, verbs: [create] }
  - { level: Request, verbs: [patch], omitStages: [RequestReceived] }
  - { level: Metadata }
`;
const MICRO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/;

describe('the audit log and the server log', () => {
  const here = useRestaurant();
  let dir, logsWhenOff, collector;
  before('restart with both', async function () {
    this.timeout(0);
    logsWhenOff = await server.client.request('/logs');
    dir = await mkdtemp(join(tmpdir(), 'audit-'));
    await writeFile(join(dir, 'policy.yaml'), POLICY);
    const auditing = [`--audit-policy-file=${dir}/policy.yaml`, `--audit-log-path=${dir}/audit.log`];
    collector = await startFakeCluster((call) => call.answer(200, {}));
    await writeFile(join(dir, 'webhook.yaml'), kubeconfigFor({ url: collector.url, ca: loopback.cert }, {}));
    const webhook = [`config-file=${dir}/webhook.yaml`, 'batch-max-wait=10ms', 'batch-throttle-qps=99.5'];
    auditing.push(...webhook.map((flag) => `--audit-webhook-${flag}`));
    await server.restart([...auditing, '--enable-logs-handler', '--v=10']);
  });
  after('restart without them', async function () {
    this.timeout(0);
    await server.restart();
    collector.close();
    await rm(dir, { recursive: true });
  });

  const auditText = () => readFile(join(dir, 'audit.log'), 'utf8');
  /** Finds the events by the ID that the client was told. */
  async function eventsOf({ headers }, stages = ['RequestReceived', 'ResponseComplete']) {
    let events;
    await eventually(async () => {
      const all = (await auditText()).match(/.+/g).map((line) => JSON.parse(line));
      events = all.filter(({ auditID }) => auditID === headers['audit-id']);
      expect(events.map(({ stage }) => stage)).to.eql(stages);
    });
    return events;
  }

  it("records a create with both bodies, under the aggregator's Audit-ID", async () => {
    const body = pizza('house', { tomato: 1 });
    const reply = await plane.client.request(here.pizzas, { body, headers: { 'user-agent': 'oven/1' } });
    const [received, complete] = await eventsOf(reply);
    const { user, requestReceivedTimestamp, stageTimestamp, annotations, ...rest } = complete;
    const { managedFields, ...metadata } = reply.body.metadata;
    expect(managedFields).to.have.length(1);
    expect(rest).to.eql({
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      level: 'RequestResponse',
      auditID: reply.headers['audit-id'],
      stage: 'ResponseComplete',
      requestURI: here.pizzas,
      verb: 'create',
      sourceIPs: ['127.0.0.1'],
      userAgent: 'oven/1',
      objectRef: {
        resource: 'pizzas',
        namespace: here.namespace,
        name: 'house',
        apiGroup: GROUP,
        apiVersion: 'v1beta1',
      },
      responseStatus: { metadata: {}, code: 201 },
      requestObject: body,
      responseObject: { ...reply.body, metadata },
    });
    expect(user.groups).to.include('system:masters');
    expect(annotations).to.include({ 'authorization.k8s.io/decision': 'allow' });
    for (const time of [requestReceivedTimestamp, stageTimestamp]) expect(time).to.match(MICRO_TIME);
    expect(received).not.to.have.any.keys('responseStatus', 'requestObject', 'responseObject');
  });

  it('records the patch but not the reply at the Request level', async () => {
    await here.create(pizza('house'));
    const patch = { metadata: { labels: { hot: 'yes' } } };
    const [event] = await eventsOf(await mergePatch(`${here.pizzas}/house`, patch), ['ResponseComplete']);
    expect(event).to.deep.include({ level: 'Request', requestObject: patch }).and.not.have.property('responseObject');
  });

  it('records a watch when it starts and when it ends', async () => {
    const watch = await plane.client.stream(`${here.pizzas}?watch=true`);
    await eventsOf(watch, ['RequestReceived', 'ResponseStarted']);
    watch.close();
    await eventsOf(watch, ['RequestReceived', 'ResponseStarted', 'ResponseComplete']);
  });

  it('records nothing at the None level', async () => {
    const unrecorded = await plane.client.request(TOPPINGS);
    await eventsOf(await plane.client.request(here.pizzas));
    await eventsOf(unrecorded, []);
  });

  it('records who was impersonated and refused, under an ID of its own for a direct call', async () => {
    const reply = await server.client.request(here.pizzas, { headers: { 'impersonate-user': 'mallory' } });
    const [, event] = await eventsOf(reply);
    expect(event.auditID).to.match(/^[0-9a-f-]{36}$/);
    expect(event.user.groups).to.include('system:masters');
    expect(event.impersonatedUser.username).to.equal('mallory');
    expect(event.responseStatus).to.include({ code: 403, reason: 'Forbidden' });
    expect(event.annotations).to.include({ 'authorization.k8s.io/decision': 'forbid' });
  });

  it('sends the webhook the same events', async () => {
    const logged = await eventsOf(await plane.client.request(here.pizzas));
    const sent = () => collector.calls.flatMap(({ body }) => body.items);
    await eventually(() => expect(sent()).to.include.deep.members(logged));
  });

  it('records a failed authentication', async () => {
    const reply = await server.client.request(here.pizzas, { as: { token: 'made-up' } });
    const [event] = await eventsOf(reply, ['ResponseStarted']);
    expect(event.user).to.eql({});
    expect(event.responseStatus).to.include({ code: 401, reason: 'Unauthorized' });
  });

  it('serves /logs only when enabled, and only to who may read it', async () => {
    expect(logsWhenOff.status).to.equal(404);
    expect((await server.client.request('/logs')).text).to.include('"msg":"serving"');
    const stranger = await plane.users.serviceAccount(here.namespace, 'stranger');
    expect((await server.client.request('/logs', { as: stranger })).status).to.equal(403);
  });

  it('logs each request at --v=10, and no token, good or bad', async () => {
    const tokens = [(await plane.users.serviceAccount(here.namespace, 'diner')).token, 'a-made-up-credential'];
    for (const token of tokens) {
      const { headers } = await server.client.request(here.pizzas, { as: { token } });
      const logs = async () => [server.process.log(), await auditText()];
      await eventually(async () => (await logs()).forEach((text) => expect(text).to.include(headers['audit-id'])));
      for (const text of await logs()) expect(text).not.to.include(token.slice(-20));
    }
  });
});
