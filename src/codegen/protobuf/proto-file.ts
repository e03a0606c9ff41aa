import { BOXES } from '../../machinery/protobuf/boxed.js';
import { metaMessages } from '../../machinery/protobuf/meta-messages.js';
import { isCollection, wrapperOf, type FieldType, type MessageField } from '../../machinery/protobuf/model.js';
import { GENERATED_MARK } from '../emit/source-file.js';
import { isKind, type Version } from '../model.js';
import type { Assignment } from './lock.js';
import { messageFieldsOf, messageTypesOf } from './messages.js';

export const META_PROTO = 'meta.proto';
const META_PACKAGE = 'k8s.io.apimachinery.pkg.apis.meta.v1';

interface Message {
  readonly name: string;
  readonly fields: readonly MessageField[];
  readonly description?: string | undefined;
  readonly reserved?: readonly number[];
}

const messageField = (name: string, number: number, message: string): MessageField => ({
  name,
  number,
  type: { message },
});

/** The version's kinds for protoc. */
export function emitProto(version: Version, assignments: readonly Assignment[]): string {
  const messages = messageTypesOf(version).flatMap((type): Message[] => {
    const { name, description } = type;
    const fields = messageFieldsOf(type);
    const reserved = assignments
      .filter(({ message }) => message === `${version.name}.${name}`)
      .map(({ number }) => number)
      .filter((number) => !fields.some((field) => field.number === number));
    const own = { name, description, fields, reserved };
    if (!isKind(type)) return [own];
    const items = { name: 'items', number: 2, type: { list: { message: name } } };
    return [
      own,
      { name: `${name}List`, fields: [messageField('metadata', 1, 'meta.ListMeta'), items] },
      {
        name: `${name}Envelope`,
        description: `A ${name} as it is sent, after the four bytes "k8s\\0".`,
        fields: [messageField('typeMeta', 1, 'meta.TypeMeta'), messageField('raw', 2, name)],
      },
    ];
  });
  const name = version.definitionPrefix.slice(0, -1).split('.').map(identifier).join('.');
  return fileOf(name, [`import "${META_PROTO}";`], messages);
}

/** The part of Kubernetes' own messages that the others refer to. */
export const emitMetaProto = (): string =>
  fileOf(
    META_PACKAGE,
    [],
    [
      ...Object.entries(metaMessages).map(([name, fields]) => ({ name: name.replace('meta.', ''), fields })),
      ...Object.entries(BOXES).map(([name, { fields }]) => ({ name, fields })),
    ],
  );

function fileOf(name: string, imports: readonly string[], messages: readonly Message[]): string {
  const blocks = messages.map((message) => linesOf(message, name).join('\n'));
  return `${[GENERATED_MARK, 'syntax = "proto2";', `package ${name};`, ...imports, ...blocks].join('\n\n')}\n`;
}

const identifier = (text: string): string => text.replace(/\W/g, '_').replace(/^(?![A-Za-z])/, 'x');

function linesOf({ name, description, fields, reserved = [] }: Message, inPackage: string): string[] {
  const wrappers: string[] = [];

  function typeName(type: FieldType, number: number): string {
    const qualified = (metaName: string) => (inPackage === META_PACKAGE ? metaName : `.${META_PACKAGE}.${metaName}`);
    if (typeof type === 'string') return Object.hasOwn(BOXES, type) ? qualified(type) : type;
    if ('message' in type)
      return type.message.startsWith('meta.')
        ? qualified(type.message.slice('meta.'.length))
        : identifier(type.message);
    const wrapper = `Within${number}_`;
    wrappers.push(...linesOf({ name: wrapper, fields: wrapperOf(type) }, inPackage));
    return wrapper;
  }

  const lines = fields.map(({ name: field, number, type }) => {
    // The number keeps apart two names that differ only in what protobuf cannot spell.
    const spelled = identifier(field) === field ? field : `${identifier(field)}_${number}`;
    if (!isCollection(type)) return `optional ${typeName(type, number)} ${spelled} = ${number};`;
    const label =
      'list' in type ? `repeated ${typeName(type.list, number)}` : `map<string, ${typeName(type.map, number)}>`;
    return `${label} ${spelled} = ${number};`;
  });
  return [
    ...(description?.split(/[\r\n]/).map((line) => `// ${line}`.trimEnd()) ?? []),
    `message ${identifier(name)} {`,
    ...[...wrappers, ...lines, ...(reserved.length > 0 ? [`reserved ${reserved.join(', ')};`] : [])].map(
      (line) => `  ${line}`,
    ),
    '}',
  ];
}
