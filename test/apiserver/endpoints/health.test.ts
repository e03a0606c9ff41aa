import { expect } from 'chai';
import { useApiServers } from '../../support/api-server.js';

describe('health and version', () => {
  const start = useApiServers();

  for (const [path, code, text] of [
    ['/healthz', 200, 'ok'],
    ['/livez?verbose', 200, '[+]ping ok\nlivez check passed\n'],
    ['/readyz', 500, '[+]ping ok\n[-]warm failed: reason withheld\nreadyz check failed\n'],
    ['/readyz/ping', 200, 'ok'],
    ['/readyz?exclude=warm', 200, 'ok'],
  ]) {
    it(`answers ${code} at ${path} while a readiness check fails`, async () => {
      const server = await start({ readiness: [{ name: 'warm', passes: () => false }] });
      expect(await server.get(path)).to.include({ code, text });
    });
  }

  it('names the Kubernetes release and the program at /version', async () => {
    expect((await (await start()).get('/version')).body).to.include({
      major: '1',
      minor: '34',
      gitVersion: 'v1.34.0+library-apiserver-1.2.3',
    });
  });
});
