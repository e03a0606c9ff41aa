import { expect } from 'chai';
import { unauthorized } from '../../../../src/machinery/errors/status.js';
import { useApiServers } from '../../../support/api-server.js';

describe('CORS', () => {
  const start = useApiServers();
  const nobody = {
    authenticate() {
      throw unauthorized();
    },
  };
  const flags = { corsAllowedOrigins: [/\/\/example\.com(:|$)/] };
  const cases = {
    'answers a preflight from an allowed origin, with no credentials': [
      flags,
      'OPTIONS',
      'https://example.com',
      204,
      'https://example.com',
    ],
    'still authenticates the request that follows': [
      flags,
      'GET',
      'https://example.com:8443',
      401,
      'https://example.com:8443',
    ],
    'gives another origin nothing': [flags, 'OPTIONS', 'https://example.com.other.test', 401, undefined],
    'is off by default': [{}, 'OPTIONS', 'https://example.com', 401, undefined],
  };
  for (const [name, [flags, method, origin, ...expected]] of Object.entries(cases)) {
    it(name, async () => {
      const server = await start({ flags, authenticator: nobody });
      const { code, headers } = await server.request(method, '/version', undefined, { origin });
      expect([code, headers['access-control-allow-origin']]).to.deep.equal(expected);
    });
  }
});
