import { expect } from 'chai';
import { issueCertificate } from '../../../src/apiserver/certificates/issue.js';
import { Metrics } from '../../../src/apiserver/metrics/metrics.js';
import { versionInfo } from '../../../src/apiserver/server/api-definition.js';
import { eventually } from '../../../src/testing/control-plane/eventually.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { libraryApi } from '../../fixtures/library-api.js';
import { useApiServers } from '../../support/api-server.js';

describe('metrics', () => {
  const start = useApiServers();
  const { group, versions } = kinds.Shelf;
  const shelves = `/apis/${versions[0].apiVersion}/namespaces/a/shelves`;
  let metrics, server;
  beforeEach(async () => {
    const deprecated = { ...kinds.Shelf, versions: [{ ...versions[0], deprecationWarning: 'old' }] };
    const state = {
      storedKinds: [deprecated],
      objectCount: () => 7,
      storageUsage: () => ({ usedBytes: 10, quotaBytes: 20 }),
      seats: { reads: { taken: 2, queued: 0 }, writes: { taken: 3, queued: 0 } },
    };
    metrics = new Metrics({ kinds: [deprecated], subresources: [], versionInfo: versionInfo(libraryApi), ...state });
    server = await start({ metrics });
  });
  afterEach(() => metrics.close());

  async function series(name) {
    let text;
    await metrics.handler({
      request: { headers: {} },
      wantsGzip: () => false,
      signal: new AbortController().signal,
      ...collector((body) => (text = body)),
    });
    return text.split('\n').filter((line) => line.split(/[{ ]/)[0] === name);
  }
  function collector(done) {
    let text = '';
    const writeAndFlush = (chunk) => (text += chunk);
    return { send: (_code, _headers, body) => done(String(body)), begin() {}, writeAndFlush, end: () => done(text) };
  }

  it('show the state of the moment', async () => {
    const valuesOf = async (name) => (await series(`apiserver_${name}`)).map((line) => Number(line.split(' ').at(-1)));
    const names = ['storage_objects', 'storage_size_bytes', 'storage_quota_bytes', 'current_inflight_requests'];
    expect(await Promise.all(names.map(valuesOf))).to.eql([[7], [10], [20], [2, 3]]);
  });

  it('show when the latest serving certificate expires', async () => {
    for (const lifetimeMs of [9000, 5000]) {
      const { cert } = await issueCertificate({
        usage: 'server',
        commonName: 'a',
        nowMs: 2_000_000_000_000,
        lifetimeMs,
      });
      metrics.servingCertificateChanged(cert);
    }
    const name = 'apiserver_serving_certificate_expiration_timestamp_seconds';
    expect(await series(name)).to.eql([`${name} 2000000005`]);
  });

  it('count a request that ran out of time', async () => {
    const { upload, reply } = server.open('POST', `${shelves}?timeout=1ms`, {});
    upload.write('{');
    await reply;
    expect((await series('apiserver_request_terminations_total')).join()).to.match(
      /^[^ ]*verb="POST"[^ ]*code="504"} 1$/,
    );
  });

  it('give made-up resources, paths, methods and dry runs one series each', async () => {
    for (const n of [1, 2, 3]) {
      await server.get(`/apis/g${n}/v${n}/r${n}/x/s${n}?dryRun=${n}`);
      await server.request(['PURGE', 'LOCK', 'COPY'][n - 1], `/p${n}`);
    }
    await eventually(async () =>
      expect(await series('apiserver_request_total')).to.eql([
        'apiserver_request_total{verb="GET",group="",version="",resource="other",subresource="other",scope="resource",component="apiserver",dry_run="invalid",code="404"} 3',
        'apiserver_request_total{verb="other",group="",version="",resource="",subresource="other",scope="",component="",dry_run="",code="404"} 3',
      ]),
    );
  });

  it('count a watch while it is open, and mark its deprecated version', async () => {
    await server.watch(shelves);
    const target = `group="${group}",version="${versions[0].name}",resource="shelves",subresource=""`;
    const gauge = `apiserver_longrunning_requests{verb="WATCH",${target},scope="namespace",component="apiserver"}`;
    expect(await series('apiserver_longrunning_requests')).to.eql([`${gauge} 1`]);
    expect(await series('apiserver_requested_deprecated_apis')).to.eql([
      `apiserver_requested_deprecated_apis{${target},removed_release=""} 1`,
    ]);
    server.watches.close();
    await eventually(async () => expect(await series('apiserver_longrunning_requests')).to.eql([`${gauge} 0`]));
  });

  it("tell a webhook's refusal from its failure", async () => {
    const call = { name: 'w', type: 'admit', operation: 'CREATE', seconds: 0.1 };
    const codes = { allowed: 200, denied: 9999, 'failed-open': 503, 'failed-closed': 503 };
    for (const [outcome, code] of Object.entries(codes)) {
      metrics.admissionObserver.webhookCalled({ ...call, outcome, code });
    }
    const rejections = 'apiserver_admission_webhook_rejection_count';
    expect(await series(rejections)).to.eql([
      `${rejections}{name="w",type="admit",operation="CREATE",error_type="no_error",rejection_code="600"} 1`,
      `${rejections}{name="w",type="admit",operation="CREATE",error_type="calling_webhook_error",rejection_code="503"} 1`,
    ]);
    expect(await series('apiserver_admission_webhook_fail_open_count')).to.eql([
      'apiserver_admission_webhook_fail_open_count{name="w",type="admit"} 1',
    ]);
  });

  it('name 200 policies, and count the rest together', async () => {
    const check = { binding: 'b', action: 'deny', errorType: 'no_error', seconds: 0 };
    for (let n = 0; n < 250; n++) metrics.admissionObserver.policyChecked({ ...check, policy: `p${n}` });
    const lines = await series('apiserver_validating_admission_policy_check_total');
    expect(lines).to.have.length(201);
    expect(lines.at(-1)).to.match(/{policy="other",policy_binding="other",.*} 50$/);
  });
});
