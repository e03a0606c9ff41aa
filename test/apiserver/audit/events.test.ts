import { expect } from 'chai';
import { audit, auditPanic } from '../../../src/apiserver/audit/filters.js';
import { Trust } from '../../../src/apiserver/auth/trust.js';
import { requestInfo } from '../../../src/apiserver/server/handler.js';
import { listen } from '../../../src/apiserver/server/listener/listen.js';
import { routeRequests } from '../../../src/apiserver/server/router.js';
import { silentLogger as log } from '../../../src/machinery/logger.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { loopback } from '../../support/certificates.js';
import { httpClient, PROTOCOLS } from '../../support/http-client.js';

for (const protocol of PROTOCOLS) {
  describe(`audit events on ${protocol}`, () => {
    let listener, client, endpoint, events, rule;
    beforeEach(() => (rule.level = 'RequestResponse'));
    before(async () => {
      rule = {};
      const policy = {
        rules: [rule],
        omitStages: ['RequestReceived'],
        omitManagedFields: true,
      };
      const signIn = (exchange) => void (exchange.user = { username: 'ann', groups: [], extra: {} });
      const auditor = { policy, admit: () => true, record: (event) => void events.push(event) };
      const filters = [requestInfo(), signIn, audit(auditor)];
      const endpoints = [(exchange) => endpoint(exchange)];
      const handle = routeRequests({ filters, endpoints, paths: new Map(), onError: auditPanic, log });
      const trust = new Trust();
      listener = await listen({ bindAddress: '127.0.0.1', port: 0, certificate: loopback, trust, log, handle });
      client = httpClient(listener.port, protocol);
    });
    after(() => {
      client.close();
      return listener.close();
    });

    async function eventOf(handle, headers = {}, query = '') {
      [endpoint, events] = [handle, []];
      await client.get(`/apis/g.io/v1/things${query}`, headers).catch(() => undefined);
      await eventually(() => expect(events).to.have.length(1));
      return JSON.parse(JSON.stringify(events[0]));
    }
    const replyWith = (body) => (exchange) => {
      exchange.recorder.responseObject(() => [Buffer.from(JSON.stringify(body))]);
      exchange.send(200, {});
    };

    it("hold a webhook's patch only above the Metadata level", async () => {
      const keys = ['mutation', 'patch'].map((what) => `${what}.webhook.admission.k8s.io/round_0_index_0`);
      const annotating = (exchange) => {
        for (const key of keys) exchange.recorder.annotate(key, '{}');
        exchange.send(200, {});
      };
      expect((await eventOf(annotating)).annotations).to.have.keys(keys);
      rule.level = 'Metadata';
      expect((await eventOf(annotating)).annotations).to.have.keys(keys[0]);
    });

    it('hold no credential from the headers or the query', async () => {
      const query = '?access_token=s3cr3t&labelSelector=token=a&Password=s3cr3t&continue=abc';
      const event = await eventOf(replyWith({}), { authorization: 'Bearer s3cr3t' }, query);
      expect(JSON.stringify(event)).not.to.include('s3cr3t');
      expect(event.requestURI).to.equal(
        '/apis/g.io/v1/things?access_token=[redacted]&labelSelector=token=a&Password=[redacted]&continue=abc',
      );
    });

    it('say how long impersonation took, if the request was slow', async () => {
      const { annotations } = await eventOf((exchange) => {
        exchange.recorder.impersonation({ constraint: undefined, durationMs: 600.25 });
        exchange.receivedAt.setTime(Date.now() - 700);
        exchange.send(200, {});
      });
      expect(annotations['apiserver.latency.k8s.io/impersonation']).to.equal('600.250ms');
      expect(annotations['apiserver.latency.k8s.io/total']).to.match(/^\d{3,}ms$/);
    });

    it('end in Panic when the request fails on a bug', async () => {
      const { stage, responseStatus } = await eventOf(() => JSON.parse('{'));
      expect(stage).to.equal('Panic');
      expect(responseStatus).to.include({ code: 500, reason: 'InternalError' });
    });

    it('say so when the connection closed before the answer', async () => {
      const { responseStatus } = await eventOf((exchange) => exchange.abort(new Error('gone')));
      expect(responseStatus).to.eql({ metadata: {}, status: 'Success', message: 'Connection closed early', code: 200 });
    });

    it("leave out the managed fields of a list's items and a table's rows", async () => {
      const listOf = (metadata) => ({ items: [{ metadata }], rows: [{ object: { metadata } }] });
      const { responseObject } = await eventOf(replyWith(listOf({ name: 'a', managedFields: [] })));
      expect(responseObject).to.eql(listOf({ name: 'a' }));
    });

    it('leave out a list over 4 MiB, and say so', async () => {
      const event = await eventOf(replyWith('x'.repeat(4 * 1024 * 1024)));
      expect(event).not.to.have.property('responseObject');
      expect(event.annotations).to.eql({ 'audit.k8s.io/truncated': 'true' });
    });

    it('keep one object of any size', async () => {
      const event = await eventOf(replyWith('x'.repeat(5 * 1024 * 1024)), {}, '/a');
      expect([event.responseObject.length, event.annotations]).to.eql([5 * 1024 * 1024, undefined]);
    });

    it('bound and check what the headers claim', async () => {
      const long = 'a'.repeat(2000);
      const event = await eventOf(replyWith({}), {
        'audit-id': long,
        'user-agent': long,
        'x-forwarded-for': '192.0.2.1, junk, 2001:db8::1',
        'x-real-ip': '192.0.2.2',
      });
      const clipped = `${'a'.repeat(1024)}...TRUNCATED`;
      expect(event).to.include({ auditID: clipped, userAgent: clipped });
      expect(event.sourceIPs).to.eql(['192.0.2.1', '2001:db8::1', '192.0.2.2', '127.0.0.1']);
    });
  });
}
