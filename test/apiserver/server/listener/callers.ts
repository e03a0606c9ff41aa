import { once } from 'node:events';
import { connect } from 'node:http2';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { loopback } from '../../../support/certificates.js';

// At its usual security level, OpenSSL would not even load a certificate that is signed with SHA-1.
const tlsOptions = ({ cert, key }) => ({ ca: loopback.cert, cert, key, ciphers: 'DEFAULT:@SECLEVEL=0' });

/** Each keeps one connection to a port on loopback. A header's value may be a list, sent as repeated lines. */
export const callers = {
  'HTTP/2'(port, identity = {}) {
    const session = connect(`https://127.0.0.1:${port}`, {
      ...tlsOptions(identity),
      maxSendHeaderBlockLength: 1 << 20,
    });
    // A request that meets the failure reports it.
    session.on('error', () => undefined);
    return {
      session,
      async get(path, headers = {}) {
        const stream = session.request({ ':path': path, ...headers });
        const cutOff = new Promise((_, reject) => stream.on('close', () => reject(new Error('the stream closed'))));
        const [{ ':status': code }] = await Promise.race([once(stream, 'response'), cutOff]);
        return { code, text: await text(stream) };
      },
      close: () => session.destroy(),
    };
  },

  'HTTP/1.1'(port, identity = {}) {
    const agent = new Agent({ ...tlsOptions(identity), keepAlive: true, maxSockets: 1 });
    return {
      async get(path, headers = {}) {
        const [response] = await once(request({ host: '127.0.0.1', port, path, headers, agent }).end(), 'response');
        return { code: response.statusCode, text: await text(response) };
      },
      close: () => agent.destroy(),
    };
  },
};
