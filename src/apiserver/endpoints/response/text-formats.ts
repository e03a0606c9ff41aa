import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { writeYaml } from '../../../machinery/codec/write-yaml.js';
import type { Format } from './format.js';

/** How one media type writes what a view shows as JSON. */
interface Syntax {
  readonly document: (json: Buffer) => Buffer;
  readonly opening: (head: object, field: string) => string;
  readonly separator: Buffer;
  readonly member: (json: Buffer) => Buffer;
  readonly closing: (isEmpty: boolean) => string;
}

const textFormat = (mediaType: string, { document, opening, separator, member, closing }: Syntax) =>
  ({
    mediaType,
    document,
    status: (status) => document(toJsonBytes(status)),
    *list({ head, field, members }) {
      yield Buffer.from(opening(head, field));
      let isEmpty = true;
      for (const piece of members()) {
        if (piece instanceof Promise) {
          yield piece;
          continue;
        }
        if (!isEmpty) yield separator;
        isEmpty = false;
        yield member(piece);
      }
      yield Buffer.from(closing(isEmpty));
    },
  }) satisfies Format;

const COMMA = Buffer.from(',');
const parsed = (json: Buffer): unknown => JSON.parse(json.toString());
const indented = (value: unknown): string => JSON.stringify(value, undefined, 2);

export const JSON_FORMAT = textFormat('application/json', {
  document: (json) => json,
  opening: (head, field) => `${JSON.stringify(head).slice(0, -1)},"${field}":[`,
  separator: COMMA,
  member: (json) => json,
  closing: () => ']}\n',
});

export const PRETTY_JSON_FORMAT = textFormat(JSON_FORMAT.mediaType, {
  document: (json) => Buffer.from(`${indented(parsed(json))}\n`),
  opening: (head, field) => `${indented(head).slice(0, -2)},\n  "${field}": [`,
  separator: COMMA,
  member: (json) => Buffer.from(`\n${indented(parsed(json))}`.replaceAll('\n', '\n    ')),
  closing: (isEmpty) => `${isEmpty ? '' : '\n  '}]\n}\n`,
});

const YAML_FORMAT = textFormat('application/yaml', {
  document: (json) => Buffer.from(writeYaml(parsed(json))),
  opening: (head, field) => `${writeYaml(parsed(toJsonBytes(head)))}${field}:`,
  separator: Buffer.alloc(0),
  member: (json) => Buffer.from(`\n${writeYaml([parsed(json)]).slice(0, -1)}`),
  closing: (isEmpty) => (isEmpty ? ' []\n' : '\n'),
});

export const TEXT_FORMATS = [JSON_FORMAT, YAML_FORMAT];
