import { on } from 'node:events';
import { json } from 'node:stream/consumers';
import { WebSocket } from 'ws';

export const tokenSubprotocol = (token) =>
  `base64url.bearer.authorization.k8s.io.${Buffer.from(token).toString('base64url')}`;

/**
 * Resolves with the answer to the handshake: `code` and `body` for a refusal, or else an open socket. Of its messages,
 * text comes as a string and binary as a Buffer. `take` waits for so many, and `rest` for the close.
 */
export function openWebSocket(url, { protocols = [], ...options } = {}) {
  const socket = new WebSocket(url, protocols, options);
  const messages = on(socket, 'message', { close: ['close'] });
  const closed = new Promise((resolve) => socket.on('close', (code, reason) => resolve(`${code} ${reason}`.trim())));
  async function take(count) {
    const taken = [];
    while (taken.length < count) {
      const { done, value } = await messages.next();
      if (done) break;
      const [data, isBinary] = value;
      taken.push(isBinary ? data : data.toString());
    }
    return taken;
  }
  return new Promise((resolve, reject) => {
    socket.on('error', reject);
    socket.on('unexpected-response', (request, response) => {
      resolve(
        json(response)
          .then((body) => ({ code: response.statusCode, body }))
          .finally(() => request.destroy()),
      );
    });
    socket.on('upgrade', ({ headers }) => {
      socket.on('open', () => resolve({ code: 101, headers, socket, closed, take, rest: () => take(Infinity) }));
    });
  });
}
