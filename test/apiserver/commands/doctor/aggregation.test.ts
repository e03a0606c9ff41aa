import { expect } from 'chai';
import { checkApiServices } from '../../../../src/apiserver/commands/doctor/checks/aggregation.js';

const PROBE =
  'failing or missing response from https://10.0.0.9:443/apis/g.io/v1: Get "https://10.0.0.9:443/apis/g.io/v1": ';
const TLS = 'tls: failed to verify certificate: x509: ';

describe("doctor's cure for an APIService whose probe fails", () => {
  for (const [error, cure] of [
    [`${TLS}certificate signed by unknown authority`, "the caBundle is not the server's CA"],
    [`${TLS}failed to load system roots and no roots provided`, "the caBundle is not the server's CA"],
    [`${TLS}certificate is valid for localhost, not api.lamps.svc`, 'the server needs a current certificate'],
    [`${TLS}certificate has expired or is not yet valid`, 'the server needs a current certificate'],
    ['dial tcp 10.0.0.9:443: i/o timeout', 'kube-apiserver gets no good answer from the pod'],
  ]) {
    it(`begins "${cure}" after "${error}"`, async () => {
      const condition = { type: 'Available', status: 'False', reason: 'FailedDiscoveryCheck', message: PROBE + error };
      const object = { spec: { service: { name: 'api' } }, status: { conditions: [condition] } };
      const installation = {
        groups: [],
        logsCommand: 'kubectl logs',
        apiServices: async () => [{ name: 'v1.g.io', object }],
        findWorkload: async () => undefined,
        get: async () => ({ items: [] }),
      };
      const [finding] = await checkApiServices(installation);
      expect(finding.advice.slice(0, cure.length)).to.equal(cure);
    });
  }
});
