import type { Readable } from 'node:stream';
import { Malformed, type ParsedDocument } from '../../../machinery/codec/document.js';
import { wellFormedJson } from '../../../machinery/codec/json-text.js';
import { parseJson } from '../../../machinery/codec/parse-json.js';
import { parseYaml } from '../../../machinery/codec/parse-yaml.js';
import { badRequest, tooLarge, unsupportedMediaType } from '../../../machinery/errors/status.js';
import { decodeDocument, PROTOBUF_MEDIA_TYPE } from '../../../machinery/protobuf/envelope.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import type { Exchange, HttpRequest } from '../exchange.js';
import { parseMediaType } from './media-types.js';
import { asksForUpgrade } from './web-socket.js';

/** A request's body. The same as kube-apiserver's limit, which it does not apply to what it proxies. */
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

/** Throws Malformed. */
export type BodyParser = (body: Buffer) => ParsedDocument;

// The decoder drops a byte order mark.
const utf8 = new TextDecoder();

export const parseJsonBody: BodyParser = (body) => parseJson(utf8.decode(body));

export const parseYamlBody: BodyParser = (body) => {
  const text = decodeYaml(body);
  return asCleanJson(text) ?? parseYaml(text);
};

/** Windows saves "Unicode" as UTF-16 with a byte order mark. */
function decodeYaml(body: Buffer): string {
  const mark = body.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(body);
  } catch {
    throw new Malformed(`the body is not valid ${encoding.toUpperCase()}: save the file as UTF-8`);
  }
}

/** Most YAML that clients send is JSON, which is far quicker to read. Any complaint is left to the YAML parser. */
function asCleanJson(text: string): ParsedDocument | undefined {
  if (!/^\s*\{/.test(text) || wellFormedJson(text) !== text) return undefined;
  try {
    const document = parseJson(text);
    return document.duplicates.length === 0 ? document : undefined;
  } catch (error) {
    if (error instanceof Malformed) return undefined;
    throw error;
  }
}

const TEXT_PARSERS: ReadonlyMap<string, BodyParser> = new Map([
  ['application/json', parseJsonBody],
  ['application/yaml', parseYamlBody],
]);

/** By media type. Protobuf is among them if the body's type has a message. */
export const bodyParsers = (message: MessageType | undefined): ReadonlyMap<string, BodyParser> =>
  message === undefined
    ? TEXT_PARSERS
    : new Map(TEXT_PARSERS).set(PROTOBUF_MEDIA_TYPE, (body) => ({
        value: decodeDocument(message, body),
        duplicates: [],
      }));

/** What `choices` has for the request's Content-Type, which is JSON if it gives none. Throws 415. */
export function byContentType<T>({ request }: Exchange, choices: ReadonlyMap<string, T>): T {
  const choice = choices.get(parseMediaType(request.headers['content-type'] || 'application/json').type);
  if (choice === undefined) throw unsupportedMediaType([...choices.keys()]);
  return choice;
}
