import { once } from 'node:events';
import { createServer } from 'node:http';
import { messageOf } from '../../../machinery/errors/message-of.js';
import type { BindAddress } from './controller-flags.js';

/** A kubelet uses a few. */
const MAX_CONNECTIONS = 256;
const IDLE_MS = 10_000;

/** Serves `/healthz` and `/readyz` over plain HTTP, to anyone. They tell nothing else. */
export async function serveHealthProbes(address: BindAddress, isReady: () => boolean): Promise<{ close(): void }> {
  const server = createServer((request, response) => {
    const answer = (code: number, text: string) => response.writeHead(code, { 'content-type': 'text/plain' }).end(text);
    const path = request.url?.split('?', 1)[0];
    if (path !== '/healthz' && path !== '/readyz') answer(404, 'not found');
    else if (path === '/readyz' && !isReady()) answer(500, 'the lease has not been reached yet');
    else answer(200, 'ok');
  }).setTimeout(IDLE_MS);
  server.maxConnections = MAX_CONNECTIONS;
  try {
    await once(server.listen(address.port, address.host), 'listening');
  } catch (error) {
    throw new Error(`cannot serve the health probes: ${messageOf(error)}`, { cause: error });
  }
  return { close: () => server.close().closeAllConnections() };
}
