import { isKind, reachableFrom, type ObjectType, type Version } from '../model.js';
import { camelCase } from '../names.js';
import { messageFieldsOf, messageTypesOf } from '../protobuf/messages.js';
import type { SourceFile } from './source-file.js';
import { braces, key, literal } from './syntax.js';

export const messageName = ({ name }: ObjectType): string => `${camelCase(name)}Message`;

const fieldsName = ({ name }: ObjectType): string => `${camelCase(name)}Fields`;

/** Exports, for each kind that has numbers, what the server needs to read and write it as protobuf. */
export function emitMessages(file: SourceFile, version: Version): void {
  const types = messageTypesOf(version);
  for (const type of types) {
    file.add(`const ${fieldsName(type)}: ${file.runtimeType('MessageField')}[] = ${literal(messageFieldsOf(type))};`);
  }
  for (const kind of types.filter(isKind)) {
    const own = reachableFrom(kind).map((type) => `${key(type.name)}: ${fieldsName(type)}`);
    const messages = braces([`...${file.runtime('metaMessages')}`, ...own]);
    const message = braces([`root: ${literal(kind.name)}`, `messages: ${messages}`]);
    file.add(`export const ${messageName(kind)}: ${file.runtimeType('MessageType')} = ${message};`);
  }
}
