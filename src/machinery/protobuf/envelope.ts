import protobuf from 'protobufjs/minimal.js';
import { Malformed } from '../codec/document.js';
import type { ValueBudget } from '../codec/value-budget.js';
import { decodeMessage } from './decode.js';
import { encodeMessage } from './encode.js';
import { metaMessage } from './meta-messages.js';
import { tagOf, WIRE, type MessageType } from './model.js';
import { wireFields } from './wire-fields.js';

export const PROTOBUF_MEDIA_TYPE = 'application/vnd.kubernetes.protobuf';

export interface TypeMeta {
  readonly apiVersion: string;
  readonly kind: string;
}

const MAGIC = Buffer.from('k8s\0');
/** The fields of Kubernetes' `runtime.Unknown`, which stands around every document. */
const [TYPE_FIELD, CONTENT_FIELD] = [1, 2];
const TYPE_META = metaMessage('TypeMeta');

/** What stands before `length` bytes that make up one field. */
export const fieldHead = (number: number, length: number): Buffer =>
  Buffer.from(protobuf.Writer.create().uint32(tagOf(number, WIRE.delimited)).uint64(length).finish());

export const asField = (number: number, content: Buffer): Buffer =>
  Buffer.concat([fieldHead(number, content.length), content]);

/** What stands before a message of that length, to make a document of it. */
export const envelopeHead = (type: TypeMeta, length: number): Buffer =>
  Buffer.concat([MAGIC, asField(TYPE_FIELD, encodeMessage(TYPE_META, type)), fieldHead(CONTENT_FIELD, length)]);

export const inEnvelope = (type: TypeMeta, message: Buffer): Buffer =>
  Buffer.concat([envelopeHead(type, message.length), message]);

/** Gives the object in its JSON form, with the `apiVersion` and `kind` of the envelope. Throws Malformed. */
export function decodeDocument(type: MessageType, document: Buffer, budget?: ValueBudget): Record<string, unknown> {
  if (!document.subarray(0, MAGIC.length).equals(MAGIC)) throw new Malformed('protobuf must start with "k8s\\0"');
  const parts = new Map<number, Buffer>();
  for (const field of wireFields(document.subarray(MAGIC.length))) {
    if (field.wireType === WIRE.delimited && field.number <= CONTENT_FIELD) parts.set(field.number, field.value);
  }
  const part = (number: number) => parts.get(number) ?? Buffer.alloc(0);
  return { ...decodeMessage(TYPE_META, part(TYPE_FIELD)), ...decodeMessage(type, part(CONTENT_FIELD), budget) };
}
