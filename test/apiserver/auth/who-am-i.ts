import { authenticate } from '../../../src/apiserver/auth/filters.js';
import { Exchange } from '../../../src/apiserver/endpoints/exchange.js';
import { LISTENER_LIMITS } from '../../../src/apiserver/server/listener/limits.js';
import { listen } from '../../../src/apiserver/server/listener/listen.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { loopback } from '../../support/certificates.js';

/** The real listener and filter. It answers with the caller's identity, or with the Status that refused it. */
export async function serveWhoAmI({ authenticator, trust }) {
  const filter = authenticate(authenticator);
  const clientPorts = [];
  async function handle(request, response) {
    const exchange = new Exchange(request, response);
    clientPorts.push(request.socket.remotePort);
    try {
      await filter(exchange);
      exchange.send(200, {}, JSON.stringify(exchange.user));
    } catch (error) {
      exchange.send(error.code ?? 500, {}, JSON.stringify(error.status));
    }
  }
  const options = { bindAddress: '127.0.0.1', port: 0, certificate: loopback, trust, log: silentLogger, handle };
  // The listener's rounds would close the connection of a withdrawn proxy before a test could use it.
  const limits = { ...LISTENER_LIMITS, checkIntervalMs: 3_600_000 };
  return { ...(await listen({ ...options, limits })), clientPorts };
}

/** The user, or else the status code. */
export async function whoAmI(caller, headers = {}) {
  const { code, text } = await caller.get('/', headers);
  return code === 200 ? JSON.parse(text) : code;
}

export const authenticationConfigMap = (data, resourceVersion = '1') => ({
  metadata: { namespace: 'kube-system', name: 'extension-apiserver-authentication', resourceVersion },
  data: {
    'requestheader-allowed-names': '["front-proxy-client"]',
    'requestheader-username-headers': '["X-Remote-User"]',
    'requestheader-group-headers': '["X-Remote-Group"]',
    'requestheader-extra-headers-prefix': '["X-Remote-Extra-"]',
    ...data,
  },
});
