import type { ParsedDocument } from '../../machinery/codec/document.js';
import { parseJson } from '../../machinery/codec/parse-json.js';
import { unsupportedMediaType } from '../../machinery/errors/status.js';
import type { Exchange } from '../exchange.js';
import { parseMediaType } from './media-types.js';

/** Throws Malformed. */
export type BodyParser = (body: Buffer) => ParsedDocument;

// The decoder drops a byte order mark.
const utf8 = new TextDecoder();

export const parseJsonBody: BodyParser = (body) => parseJson(utf8.decode(body));

export const BODY_PARSERS: ReadonlyMap<string, BodyParser> = new Map([['application/json', parseJsonBody]]);

/** What `choices` has for the request's Content-Type, which is JSON if it gives none. Throws 415. */
export function byContentType<T>({ request }: Exchange, choices: ReadonlyMap<string, T>): T {
  const choice = choices.get(parseMediaType(request.headers['content-type'] || 'application/json').type);
  if (choice === undefined) throw unsupportedMediaType([...choices.keys()]);
  return choice;
}
