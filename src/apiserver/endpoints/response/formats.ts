import { writeYaml } from '../../machinery/codec/write-yaml.js';
import { covers, parseAccept } from '../request/media-types.js';

/** A list, before it is put into a format: its own fields, and its members as JSON. */
export interface ListParts {
  readonly head: object;
  /** The field that holds the members. */
  readonly field: string;
  readonly members: Iterable<Buffer>;
}

/** Objects are kept as JSON. A format turns that into what the client asked for. */
export interface Format {
  readonly mediaType: string;
  document(json: Buffer): Buffer;
  list(parts: ListParts): Iterable<Buffer>;
}

const COMMA = Buffer.from(',');
const LIST_END = Buffer.from(']}\n');

export const JSON_FORMAT: Format = {
  mediaType: 'application/json',
  document: (json) => json,
  *list({ head, field, members }) {
    yield Buffer.from(`${JSON.stringify(head).slice(0, -1)},"${field}":[`);
    let isFirst = true;
    for (const member of members) {
      if (!isFirst) yield COMMA;
      isFirst = false;
      yield member;
    }
    yield LIST_END;
  },
};

const indented = (json: Buffer): string => JSON.stringify(JSON.parse(json.toString()), undefined, 2);

export const PRETTY_JSON_FORMAT: Format = {
  mediaType: JSON_FORMAT.mediaType,
  document: (json) => Buffer.from(`${indented(json)}\n`),
  *list({ head, field, members }) {
    yield Buffer.from(`${JSON.stringify(head, undefined, 2).slice(0, -2)},\n  "${field}": [`);
    let separator = '';
    for (const member of members) {
      yield Buffer.from(separator + `\n${indented(member)}`.replaceAll('\n', '\n    '));
      separator = ',';
    }
    yield Buffer.from(`${separator && '\n  '}]\n}\n`);
  },
};

const YAML_FORMAT: Format = {
  mediaType: 'application/yaml',
  document: (json) => Buffer.from(writeYaml(JSON.parse(json.toString()))),
  *list({ head, field, members }) {
    yield Buffer.from(`${writeYaml(JSON.parse(JSON.stringify(head)))}${field}:`);
    let isFirst = true;
    for (const member of members) {
      yield Buffer.from((isFirst ? '\n' : '') + writeYaml([JSON.parse(member.toString())]));
      isFirst = false;
    }
    if (isFirst) yield Buffer.from(' []\n');
  },
};

export const FORMATS: readonly Format[] = [JSON_FORMAT, YAML_FORMAT];

/** The format that an Accept header likes best, whatever form it asks for. */
export const acceptedFormat = (header: string | undefined): Format | undefined =>
  parseAccept(header).flatMap((accepted) => FORMATS.filter(({ mediaType }) => covers(accepted, mediaType)))[0];
