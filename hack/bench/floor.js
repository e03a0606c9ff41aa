// The floor: a server that answers from memory and does nothing else. A GET gets the reply that the benchmark has PUT
// below /canned, and a write gets its own body back, padded to the size of a stored pizza.
import { readFileSync } from 'node:fs';
import { createSecureServer } from 'node:http2';
import { parseArgs } from 'node:util';

const CHUNK_BYTES = 64 * 1024;
const STORED_BYTES = 900;
const JSON_HEADERS = { 'content-type': 'application/json' };

const { values: flags } = parseArgs({ strict: false });
const canned = new Map(Object.entries(JSON.parse(process.env.FLOOR_DOCUMENTS)));

async function sendLarge(response, body) {
  for (let start = 0; start < body.length; start += CHUNK_BYTES) {
    if (!response.write(body.subarray(start, start + CHUNK_BYTES)))
      await new Promise((go) => response.once('drain', go));
  }
  response.end();
}

function handle(request, response) {
  const [path] = request.url.split('?', 1);
  if (request.method === 'GET') {
    const { headers = JSON_HEADERS, body = '{}' } = canned.get(path) ?? {};
    response.writeHead(200, headers);
    return body.length > CHUNK_BYTES ? sendLarge(response, body) : response.end(body);
  }
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const body = Buffer.concat(chunks);
    const isCanning = path.startsWith('/canned/');
    if (isCanning) canned.set(path.slice('/canned'.length), { body });
    response.writeHead(200, JSON_HEADERS).end(isCanning ? '{}' : body.toString().padEnd(STORED_BYTES));
  });
}

createSecureServer(
  {
    cert: readFileSync(flags['tls-cert-file']),
    key: readFileSync(flags['tls-private-key-file']),
    allowHTTP1: true,
    maxSessionMemory: 100_000,
    settings: { maxConcurrentStreams: 100_000, initialWindowSize: 1 << 20 },
  },
  handle,
)
  .on('session', (session) => session.setLocalWindowSize(16 << 20))
  .listen(Number(flags['secure-port']), flags['bind-address']);
