import { expect } from 'chai';
import { ServiceResolver } from '../../../../src/apiserver/admission/webhooks/service-resolver.js';
import { ApiError } from '../../../../src/client/api-error.js';

const SERVICE = { namespace: 'east', name: 'hooks', port: 443 };
const withAddress = (clusterIP, port = 443) => ({ spec: { type: 'ClusterIP', clusterIP, ports: [{ port }] } });

describe("a webhook's Service", () => {
  const cases = {
    'is reached at its cluster IP': [withAddress('127.0.0.9'), 'host: 127.0.0.9'],
    'is reached at its external name': [
      { spec: { type: 'ExternalName', externalName: 'localhost' } },
      'host: localhost',
    ],
    'is reached by its DNS name when it may not be read': [new ApiError(403, ''), 'guess: hooks.east.svc'],
    'must exist': [new ApiError(404, ''), 'none: service "hooks" not found'],
    'must have the port': [withAddress('127.0.0.9', 80), 'none: no service port 443 found for service "hooks"'],
    'must not be headless': [withAddress('None'), 'none: cannot route to service with ClusterIP "None"'],
    'is not guessed at when the cluster fails': [new ApiError(500, ''), 'the cluster answered 500'],
  };
  for (const [behaviour, [answer, expected]] of Object.entries(cases)) {
    it(behaviour, async () => {
      const hosts = new ServiceResolver({
        send: async () => (answer instanceof Error ? Promise.reject(answer) : answer),
      });
      const said = ({ kind, host, why }) => `${kind}: ${host ?? why}`;
      expect(await hosts.routeTo(SERVICE).then(said, ({ message }) => message)).to.equal(expected);
    });
  }

  it('is looked up once for calls that come together', async () => {
    const paths = [];
    const hosts = new ServiceResolver({ send: async ({ path }) => (paths.push(path), withAddress('127.0.0.9')) });
    await Promise.all([hosts.routeTo(SERVICE), hosts.routeTo(SERVICE)]);
    expect(paths).to.deep.equal(['/api/v1/namespaces/east/services/hooks']);
  });
});
