import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect } from 'chai';
import { kubeconfigFor } from '../../../src/apiserver/cluster/kubeconfig-text.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { rejection, startFakeCluster } from '../../client/fake-cluster.js';
import { failureIn, shelf, SHELVES } from '../../fixtures/library-objects.js';
import { PROTOCOLS, startApiServer } from '../../support/api-server.js';
import { loopback } from '../../support/certificates.js';

const POLICY = '{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: RequestResponse}]}';
const accept = (call) => call.response.end('thanks');
const stagesIn = (call) => call.body.items.map(({ stage }) => stage);

describe('the audit webhook', () => {
  let dir, collector, api;
  beforeEach(async () => {
    [dir, collector, api] = [await mkdtemp(join(tmpdir(), 'audit-')), await startFakeCluster(), undefined];
    await writeFile(join(dir, 'policy'), POLICY);
    await pointAt(`${collector.url}/events`);
  });
  afterEach(async () => {
    collector.handle = accept;
    for (const { response } of collector.calls) response.end();
    await api?.close();
    collector.close();
    await rm(dir, { recursive: true });
  });

  const pointAt = (url) =>
    writeFile(join(dir, 'webhook'), kubeconfigFor({ url, ca: loopback.cert }, { token: 't0ken' }));
  async function serve(flags = {}, protocol = 'h2') {
    const files = { auditPolicyFile: join(dir, 'policy'), auditWebhookConfigFile: join(dir, 'webhook') };
    api = await startApiServer({ protocol, flags: { ...files, auditWebhookInitialBackoffMs: 0, ...flags } });
  }
  async function stop() {
    await api.close();
    api = undefined;
  }

  it('is sent an EventList with its credentials at shutdown, of the same events as the log', async () => {
    collector.handle = accept;
    await serve({ auditLogPath: join(dir, 'log') });
    expect((await api.post(SHELVES, shelf('a'))).code).to.equal(201);
    await stop();
    const [call, ...others] = collector.calls;
    const items = (await readFile(join(dir, 'log'), 'utf8')).match(/.+/g).map((line) => JSON.parse(line));
    expect([call.request.method, call.path, others]).to.eql(['POST', '/events', []]);
    expect(call.request.headers).to.include({ authorization: 'Bearer t0ken', 'content-type': 'application/json' });
    expect(call.body).to.eql({ kind: 'EventList', apiVersion: 'audit.k8s.io/v1', metadata: {}, items });
    expect(stagesIn(call)).to.eql(['RequestReceived', 'ResponseComplete']);
  });

  it('holds no request up in batch mode, and counts what it loses', async () => {
    await serve({ auditWebhookBatchMaxSize: 1, auditWebhookBatchBufferSize: 1 });
    for (const name of 'abc') expect((await api.post(SHELVES, shelf(name))).code).to.equal(201);
    expect((await api.get('/metrics')).text).to.include('apiserver_audit_error_total{plugin="webhook"} 2');
  });

  for (const protocol of PROTOCOLS) {
    it(`has the first event before a write and the last before its reply, in blocking mode on ${protocol}`, async () => {
      await serve({ auditWebhookMode: 'blocking' }, protocol);
      let isAnswered = false;
      const reply = api.post(SHELVES, shelf('a')).finally(() => (isAnswered = true));
      const stored = () => api.store.count('library.example.com/shelves/');
      const first = await collector.next();
      expect([stagesIn(first), stored()]).to.eql([['RequestReceived'], 0]);
      accept(first);
      const last = await collector.next();
      expect((await api.get('/livez')).code).to.equal(200);
      expect([stagesIn(last), stored(), isAnswered]).to.eql([['ResponseComplete'], 1, false]);
      accept(last);
      expect((await reply).body.metadata.name).to.equal('a');
      collector.handle = accept;
      for (const { response } of collector.calls) response.end();
      await stop();
      const events = collector.calls.flatMap(({ body }) => body.items);
      expect(events.filter(({ verb }) => verb === 'create')).to.have.length(2);
    });
  }

  it('lets a request go on in blocking mode when it fails', async () => {
    collector.handle = (call) => call.answer(400, {});
    await serve({ auditWebhookMode: 'blocking' });
    expect((await api.post(SHELVES, shelf('a'))).code).to.equal(201);
  });

  it('leaves a request that it holds too long its 504', async () => {
    await serve({ auditWebhookMode: 'blocking' });
    expect((await api.post(`${SHELVES}?timeout=20ms`, shelf('a'))).body.code).to.equal(504);
  });

  it('stops a write in blocking-strict mode when it fails, but no probe', async () => {
    collector.handle = (call) => call.answer(500, {});
    await serve({ auditWebhookMode: 'blocking-strict' });
    expect(failureIn(await api.post(SHELVES, shelf('a')))).to.match(/^500 .*failed to store audit event/);
    expect((await api.get('/metrics')).text).to.include('apiserver_audit_requests_rejected_total 1');
    collector.handle = accept;
    expect((await api.get(SHELVES)).body.items).to.eql([]);
  });

  it('is sent a large event without its bodies, and none that is too large even so', async () => {
    collector.handle = accept;
    await serve({ auditWebhookTruncateEnabled: true, auditWebhookTruncateMaxEventBytes: 2000 });
    await api.post(SHELVES, shelf('a', {}, { annotations: { note: 'x'.repeat(2000) } }));
    await api.get(`${SHELVES}?padding=${'x'.repeat(2000)}`);
    await stop();
    const [, last, ...others] = collector.calls[0].body.items;
    expect(last).to.include({ stage: 'ResponseComplete' }).and.not.have.any.keys('requestObject', 'responseObject');
    expect([last.annotations['audit.k8s.io/truncated'], others]).to.eql(['true', []]);
  });

  it('may be plain HTTP, and then gets no credentials', async () => {
    const calls = [];
    const plain = createServer(async (request, response) => {
      calls.push([request.url, request.headers.authorization, (await json(request)).kind]);
      response.writeHead(204).end();
    });
    await once(plain.listen(0, '127.0.0.1'), 'listening');
    try {
      await pointAt(`http://127.0.0.1:${plain.address().port}/k8s-audit`);
      await serve({ auditWebhookBatchMaxSize: 2 });
      await api.get(SHELVES);
      await eventually(() => expect(calls).to.eql([['/k8s-audit', undefined, 'EventList']]));
      await stop();
    } finally {
      plain.close();
    }
  });

  it('names the flag that is wrong or missing', async () => {
    const failure = async (flags) => (await rejection(serve(flags))).message;
    expect(await failure({ auditPolicyFile: undefined })).to.match(
      /^--audit-webhook-config-file needs --audit-policy-file/,
    );
    expect(await failure({ auditWebhookConfigFile: join(dir, 'none') })).to.match(
      /^cannot use --audit-webhook-config-file /,
    );
    expect(await failure({ auditWebhookTruncateMaxBatchBytes: 1 })).to.match(
      /^--audit-webhook-truncate-max-batch-size must/,
    );
  });
});
