import { toJsonBytes } from '../../../machinery/codec/json-text.js';
import { writeYaml } from '../../../machinery/codec/write-yaml.js';
import type { ListMeta, Status } from '../../../machinery/meta/types.js';
import { encodeMessage } from '../../../machinery/protobuf/encode.js';
import {
  asField,
  envelopeHead,
  fieldHead,
  inEnvelope,
  PROTOBUF_MEDIA_TYPE,
  type TypeMeta,
} from '../../../machinery/protobuf/envelope.js';
import { metaMessage } from '../../../machinery/protobuf/meta-messages.js';
import type { Item } from '../../registry/item.js';
import { partsOf, type Page } from '../../registry/verbs.js';
import type { BodyWriter } from './body-writer.js';

/** A list, before it is put into a format. */
export interface ShownList {
  readonly head: TypeMeta & { readonly metadata: ListMeta };
  /** The field that holds the members. */
  readonly field: string;
  readonly page: Omit<Page, 'metadata'>;
  readonly show: (item: Item) => Buffer;
}

/** Puts what a view shows into the media type that the client asked for. */
export interface Format {
  readonly mediaType: string;
  document(shown: Buffer, type: TypeMeta): Buffer;
  writeList(list: ShownList, body: BodyWriter): Promise<void>;
  status(status: Status): Buffer;
}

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
    async writeList({ head, field, page, show }, body) {
      body.add(Buffer.from(opening(head, field)));
      let isEmpty = true;
      for await (const items of partsOf(page)) {
        for (const item of items) {
          if (!isEmpty) body.add(separator);
          isEmpty = false;
          body.add(member(show(item)));
          const pause = body.pause();
          if (pause) await pause;
        }
      }
      body.add(Buffer.from(closing(isEmpty)));
    },
  }) satisfies Format;

const COMMA = Buffer.from(',');
const parsed = (json: Buffer): unknown => JSON.parse(json.toString());
const indented = (value: unknown): string => JSON.stringify(value, undefined, 2);

const JSON_SYNTAX: Syntax = {
  document: (json) => json,
  opening: (head, field) => `${JSON.stringify(head).slice(0, -1)},"${field}":[`,
  separator: COMMA,
  member: (json) => json,
  closing: () => ']}\n',
};
export const JSON_FORMAT = textFormat('application/json', JSON_SYNTAX);

/** For the audit log, which stops reading at its bound. A list's further parts can be fetched only once, for the client. */
export function* firstPartAsJson({ head, field, page, show }: ShownList): Generator<Buffer> {
  yield Buffer.from(JSON_SYNTAX.opening(head, field));
  for (const [index, item] of page.items.entries()) yield* index === 0 ? [show(item)] : [COMMA, show(item)];
  yield Buffer.from(JSON_SYNTAX.closing(false));
}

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

/** The same in every list of Kubernetes. */
const [METADATA_FIELD, ITEMS_FIELD] = [1, 2];

/** It takes a view that shows objects as messages. */
export const PROTOBUF_FORMAT: Format = {
  mediaType: PROTOBUF_MEDIA_TYPE,
  document: (message, type) => inEnvelope(type, message),
  status: (status) => inEnvelope(status, encodeMessage(metaMessage('Status'), status)),

  async writeList({ head, page, show }, body) {
    const metadata = asField(METADATA_FIELD, encodeMessage(metaMessage('ListMeta'), head.metadata));
    // The envelope states its length first. Going over the members twice finds that out without holding them all.
    let length = metadata.length;
    for await (const items of partsOf(page)) {
      for (const item of items) {
        const member = show(item);
        length += fieldHead(ITEMS_FIELD, member.length).length + member.length;
        const pause = body.pause();
        if (pause) await pause;
      }
    }
    body.add(envelopeHead(head, length));
    body.add(metadata);
    for await (const items of partsOf(page)) {
      for (const item of items) {
        const member = show(item);
        body.add(fieldHead(ITEMS_FIELD, member.length));
        body.add(member);
        const pause = body.pause();
        if (pause) await pause;
      }
    }
  },
};
