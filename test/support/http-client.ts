import { once } from 'node:events';
import { connect } from 'node:http2';
import { Agent, request as httpsRequest } from 'node:https';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';
import { loopback } from './certificates.js';

export const PROTOCOLS = ['h2', 'http/1.1'];

/** Each gives `open`, which starts a request and returns its writable side and the promise of its reply. */
const TRANSPORTS = {
  h2(port) {
    const session = connect(`https://127.0.0.1:${port}`, { ca: loopback.cert });
    // Its streams fail too, and that is where a test looks.
    session.on('error', () => undefined);
    return {
      open(method, path, headers) {
        const upload = session.request({ ':method': method, ':path': path, ...headers }, { endStream: false });
        const reply = once(upload, 'response').then(([head]) => ({
          code: head[':status'],
          headers: head,
          stream: upload,
        }));
        return { upload, reply };
      },
      close: () => session.destroy(),
    };
  },

  'http/1.1'(port) {
    const agent = new Agent({ keepAlive: true, ca: loopback.cert });
    return {
      open(method, path, headers) {
        const upload = httpsRequest({ host: '127.0.0.1', port, agent, method, path, headers });
        const reply = once(upload, 'response').then(([stream]) => ({
          code: stream.statusCode,
          headers: stream.headers,
          stream,
        }));
        // An upload may fail after its reply has come.
        upload.on('error', () => undefined);
        return { upload, reply };
      },
      close: () => agent.destroy(),
    };
  },
};

/** Keeps its connections alive, to a server on loopback that shows the `loopback` certificate. */
export function httpClient(port, protocol = 'h2') {
  const { open, close } = TRANSPORTS[protocol](port);

  /** A string or a Buffer is sent as it is, and any other body as JSON. The reply's `body` is parsed if it is JSON. */
  async function request(method, path, body = undefined, headers = {}) {
    const sent = typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body);
    const described = sent && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(sent) };
    const { upload, reply } = open(method, path, { ...described, ...headers });
    upload.end(sent);
    const { stream, ...head } = await reply;
    const bytes = await buffer(stream);
    const text = bytes.toString();
    const isJson = text && head.headers['content-type']?.includes('json') && !head.headers['content-encoding'];
    return { ...head, bytes, text, body: isJson ? JSON.parse(text) : undefined };
  }

  /** Resolves once the headers have come. `take` waits for so many events, and `rest` for the end of the stream. */
  async function watch(path, headers = {}) {
    const { upload, reply } = open('GET', `${path}${path.includes('?') ? '&' : '?'}watch=true`, headers);
    upload.end();
    const { stream, ...head } = await reply;
    const lines = createInterface({ input: stream });
    // Closing the client breaks the watches that a test has left open.
    lines.on('error', () => undefined);
    const iterator = lines[Symbol.asyncIterator]();
    async function take(count) {
      const events = [];
      while (events.length < count) {
        const { done, value } = await iterator.next();
        if (done) break;
        events.push(JSON.parse(value));
      }
      return events;
    }
    return { ...head, take, rest: () => take(Infinity), hangUp: () => stream.destroy() };
  }

  return {
    open,
    close,
    request,
    watch,
    get: (path, headers = {}) => request('GET', path, undefined, headers),
    post: (path, body, headers = {}) => request('POST', path, body, headers),
    put: (path, body, headers = {}) => request('PUT', path, body, headers),
    patch: (path, body, headers = {}) =>
      request('PATCH', path, body, { 'content-type': 'application/merge-patch+json', ...headers }),
    delete: (path, body = undefined, headers = {}) => request('DELETE', path, body, headers),
  };
}
