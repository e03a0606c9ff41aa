import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { ClusterClient } from '../../src/client/cluster-client.js';
import { eventually } from '../../src/testing/control-plane/eventually.js';
import { loopback } from '../support/certificates.js';

/** A stand-in for kube-apiserver, to inject faults. Each call goes to `handle` or, with none, waits for `next()`. */
export async function startFakeCluster(handle = undefined) {
  const calls = [];
  let taken = 0;
  let connections = 0;
  const tls = { cert: loopback.cert, key: loopback.key, requestCert: true, rejectUnauthorized: false };
  const server = createServer(tls, async (request, response) => {
    const url = new URL(request.url, 'https://fake');
    const body = await text(request).catch(() => '');
    const call = {
      request,
      response,
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      body: body ? JSON.parse(body) : undefined,
      answer: (code, json, headers = {}) => response.writeHead(code, headers).end(JSON.stringify(json)),
      emit: (type, object) => response.write(`${JSON.stringify({ type, object })}\n`),
    };
    calls.push(call);
    fake.handle?.(call);
  });
  server.on('secureConnection', () => connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `https://127.0.0.1:${server.address().port}`;
  const client = await ClusterClient.open({
    server: new URL(url),
    readCredentials: async () => ({ ca: loopback.cert }),
  });
  const fake = {
    url,
    client,
    calls,
    handle,
    connections: () => connections,
    async next() {
      await eventually(() => {
        if (calls.length <= taken) throw new Error('no call has come');
      });
      return calls[taken++];
    },
    close() {
      client.close();
      server.closeAllConnections();
      server.close();
    },
  };
  return fake;
}

/** A logger that keeps its lines as `level: message`. */
export function recordingLogger() {
  const lines = [];
  const level = (name) => (_fields, message) => lines.push(`${name}: ${message}`);
  return { lines, debug: level('debug'), info: level('info'), warn: level('warn'), error: level('error') };
}

export const rejection = (promise) =>
  Promise.resolve(promise).then(
    (value) => Promise.reject(new Error(`expected a rejection, got ${JSON.stringify(value)}`)),
    (error) => error,
  );
