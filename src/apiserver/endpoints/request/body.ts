import { Malformed, type ParsedDocument } from '../../../machinery/codec/document.js';
import { wellFormedJson } from '../../../machinery/codec/json-text.js';
import { parsingJson } from '../../../machinery/codec/parse-json.js';
import { parseYaml } from '../../../machinery/codec/parse-yaml.js';
import { ValueBudget } from '../../../machinery/codec/value-budget.js';
import { unsupportedMediaType } from '../../../machinery/errors/status.js';
import { decodeDocument, PROTOBUF_MEDIA_TYPE } from '../../../machinery/protobuf/envelope.js';
import type { MessageType } from '../../../machinery/protobuf/model.js';
import type { Steps } from '../../../machinery/steps.js';
import type { Exchange } from '../exchange.js';
import { parseMediaType } from './media-types.js';

/** `denseBytes` is from `denseBytesOf`. Throws Malformed, or 413. */
export type BodyParser = (body: Buffer, denseBytes?: number) => Steps<ParsedDocument>;

// The decoder drops a byte order mark.
const utf8 = new TextDecoder();

export const parseJsonBody: BodyParser = function* (body, denseBytes) {
  yield* ValueBudget.for(body, denseBytes)?.spendOnJson(body) ?? [];
  return yield* parsingJson(utf8.decode(body));
};

export const parseYamlBody: BodyParser = function* (body, denseBytes) {
  const text = decodeYaml(body);
  yield;
  return (yield* asCleanJson(text, ValueBudget.for(body, denseBytes))) ?? parseYaml(text, denseBytes);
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
function* asCleanJson(text: string, budget: ValueBudget | undefined): Steps<ParsedDocument | undefined> {
  if (!/^\s*\{/.test(text) || wellFormedJson(text) !== text) return undefined;
  if (budget) yield* budget.spendOnJson(Buffer.from(text));
  try {
    const document = yield* parsingJson(text);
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
    : new Map(TEXT_PARSERS).set(PROTOBUF_MEDIA_TYPE, function* (body, denseBytes) {
        yield;
        return { value: decodeDocument(message, body, ValueBudget.for(body, denseBytes)), duplicates: [] };
      });

/** What `choices` has for the request's Content-Type, which is JSON if it gives none. Throws 415. */
export function byContentType<T>({ request }: Exchange, choices: ReadonlyMap<string, T>): T {
  const choice = choices.get(parseMediaType(request.headers['content-type'] || 'application/json').type);
  if (choice === undefined) throw unsupportedMediaType([...choices.keys()]);
  return choice;
}
