import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';

export const allow = (more = {}) => ({ allowed: true, ...more });
export const deny = (status) => ({ allowed: false, status });
export const patch = (...operations) =>
  allow({ patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(operations)).toString('base64') });
export const neverAnswer = () => new Promise(() => undefined);

/**
 * An admission webhook server on loopback. `answers` maps a path, less its slash, to a function of the review's request
 * and the HTTP response. What that gives is sent as the review's response, unless it has ended the HTTP response itself.
 */
export async function startWebhookServer({ cert, key }) {
  const answers = new Map();
  const calls = [];
  const server = createServer(
    { cert, key, requestCert: true, rejectUnauthorized: false },
    async (incoming, outgoing) => {
      const { apiVersion, kind, request } =
        incoming.method === 'GET' ? { request: { kind: {} } } : await json(incoming);
      const { pathname, search } = new URL(incoming.url, 'https://webhook');
      const name = pathname.slice(1);
      calls.push({ name, search, apiVersion, request, headers: incoming.headers, socket: incoming.socket });
      const response = await answers.get(name)(request, outgoing);
      if (outgoing.writableEnded || outgoing.destroyed) return;
      outgoing.setHeader('content-type', 'application/json');
      outgoing.end(JSON.stringify({ apiVersion, kind, response: { uid: request.uid, ...response } }));
    },
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  return {
    port,
    answers,
    calls,
    urlOf: (name) => `https://127.0.0.1:${port}/${name}`,
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}
