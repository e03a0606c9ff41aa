import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { LOOPBACK, reservePort } from '../../../src/testing/control-plane/ports.js';

/** Passes TCP on to another port of loopback, as a Service does. A change of `target` holds for new connections. */
export async function startForwarder(target) {
  const reserved = await reservePort();
  const sockets = new Set();
  let isFrozen = false;

  function pass(from, to) {
    sockets.add(from);
    from.on('data', (chunk) => to.write(chunk));
    from.on('end', () => to.end());
    from.on('error', () => to.destroy());
    from.on('close', () => sockets.delete(from));
    if (isFrozen) from.pause();
  }
  const server = createServer({ noDelay: true, allowHalfOpen: true }, (near) => {
    const far = connect({ host: LOOPBACK, port: forwarder.target, noDelay: true, allowHalfOpen: true });
    pass(near, far);
    pass(far, near);
  });

  const forwarder = {
    port: reserved.number,
    target,
    /** Connections stay open, and nothing passes. */
    freeze() {
      isFrozen = true;
      for (const socket of sockets) socket.pause();
    },
    /** The most that `freeze` is holding back on one connection. */
    heldBytes: () => Math.max(0, ...[...sockets].map((socket) => socket.readableLength)),
    /** Breaks the open connections. */
    cut: () => sockets.forEach((socket) => socket.destroy()),
    /** Refuses new connections too. */
    stop() {
      server.close();
      forwarder.cut();
    },
    /** Undoes `freeze` and `stop`. */
    async resume() {
      isFrozen = false;
      for (const socket of sockets) socket.resume();
      if (!server.listening) await once(server.listen(reserved.number, LOOPBACK), 'listening');
    },
    close() {
      forwarder.stop();
      reserved.release();
    },
  };
  await forwarder.resume();
  return forwarder;
}
