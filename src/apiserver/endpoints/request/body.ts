import type { Readable } from 'node:stream';
import { badRequest, tooLarge } from '../../machinery/errors/status.js';
import type { Exchange, HttpRequest } from '../exchange.js';
import { asksForUpgrade } from './web-socket.js';

/** The same as kube-apiserver's, which does not apply it to what it proxies. */
const MAX_BODY_BYTES = 3 * 1024 * 1024;

const overLimit = () => tooLarge(`limit is ${MAX_BODY_BYTES}`);
const cutOff = () => badRequest("the request's body was cut off");
// Node reads no further than such a request's headers, so its body would pass for an empty one.
const besideUpgrade = () => badRequest('a request with an Upgrade header cannot have a body');

const declaresBody = ({ headers }: HttpRequest): boolean =>
  Number(headers['content-length']) > 0 || headers['transfer-encoding'] !== undefined;

/** The whole body. Throws 413 as soon as it is known to be too large. */
export function readBody({ request, signal }: Exchange): Promise<Buffer> {
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) return Promise.reject(overLimit());
  if (asksForUpgrade(request) && declaresBody(request)) return Promise.reject(besideUpgrade());
  if (signal.aborted) return Promise.reject(cutOff());

  const stream: Readable = request;
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    const collect = (chunk: Buffer) => {
      bytes += chunk.length;
      chunks.push(chunk);
      if (bytes <= MAX_BODY_BYTES) return;
      stream.off('data', collect);
      chunks.length = 0;
      reject(overLimit());
    };
    const abandon = () => reject(cutOff());
    signal.addEventListener('abort', abandon);
    stream.on('data', collect).once('end', () => {
      signal.removeEventListener('abort', abandon);
      // On HTTP/2 an upload that was broken off still ends, and what came may well parse.
      if ('stream' in request && request.aborted) abandon();
      else resolve(Buffer.concat(chunks));
    });
  });
}
