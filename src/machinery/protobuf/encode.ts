import protobuf, { type Writer } from 'protobufjs/minimal.js';
import { wellFormed } from '../codec/json-text.js';
import { isList, isRecord, ownValue } from '../json.js';
import { BOXES } from './boxed.js';
import {
  fieldsOf,
  isCollection,
  tagOf,
  wireTypeOf,
  wrapperOf,
  type FieldType,
  type MessageField,
  type Messages,
  type MessageType,
} from './model.js';

/** Takes an object in its JSON form. Fields that the message lacks, such as `kind`, are left out. */
export function encodeMessage({ root, messages }: MessageType, object: unknown): Buffer {
  const writer = protobuf.Writer.create();
  writeFields(writer, messages, fieldsOf(messages, root), object);
  const { buffer, byteOffset, length } = writer.finish();
  return Buffer.from(buffer, byteOffset, length);
}

function writeFields(writer: Writer, messages: Messages, fields: readonly MessageField[], object: unknown): void {
  if (!isRecord(object)) return;
  for (const { name, number, type } of fields) {
    const value = ownValue(object, name);
    if (value === undefined) continue;
    if (!isCollection(type)) {
      writeValue(writer, messages, number, type, value);
    } else if ('list' in type) {
      for (const item of isList(value) ? value : []) writeValue(writer, messages, number, type.list, item);
    } else {
      for (const [key, item] of Object.entries(isRecord(value) ? value : {})) {
        writeValue(writer.uint32(tagOf(number, wireTypeOf(type))).fork(), messages, 1, 'string', key);
        writeValue(writer, messages, 2, type.map, item);
        writer.ldelim();
      }
    }
  }
}

function writeValue(writer: Writer, messages: Messages, number: number, type: FieldType, value: unknown): void {
  writer.uint32(tagOf(number, wireTypeOf(type)));
  if (type === 'string') writer.string(wellFormed(String(value)));
  else if (type === 'bool') writer.bool(value === true);
  else if (type === 'double') writer.double(Number(value));
  else if (type === 'int32' || type === 'int64') writer.int64(Number(value));
  else {
    writer.fork();
    if (typeof type === 'string') writeFields(writer, messages, BOXES[type].fields, BOXES[type].pack(value));
    else if ('message' in type) writeFields(writer, messages, fieldsOf(messages, type.message), value);
    else writeFields(writer, messages, wrapperOf(type), { items: value });
    writer.ldelim();
  }
}
