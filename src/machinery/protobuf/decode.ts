import { Malformed, MAX_BODY_DEPTH, tooDeep } from '../codec/document.js';
import type { ValueBudget } from '../codec/value-budget.js';
import { isList, isRecord, setOwn } from '../json.js';
import { atOnce } from '../steps.js';
import { BOXES } from './boxed.js';
import {
  fieldsOf,
  isCollection,
  WIRE,
  wireTypeOf,
  wrapperOf,
  type FieldType,
  type MessageField,
  type Messages,
  type MessageType,
} from './model.js';
import { packedNumbers, wireFields, type WireField } from './wire-fields.js';

type Message = Record<string, unknown>;

interface DecodeContext {
  readonly messages: Messages;
  readonly depth: number;
  readonly budget: ValueBudget | undefined;
}

/** Gives the object in its JSON form. As in Kubernetes, unknown fields are skipped. Throws Malformed. */
export const decodeMessage = ({ root, messages }: MessageType, bytes: Buffer, budget?: ValueBudget): Message =>
  readFields({ messages, depth: 0, budget }, fieldsOf(messages, root), bytes);

function readFields(
  { messages, depth, budget }: DecodeContext,
  fields: readonly MessageField[],
  bytes: Buffer,
): Message {
  if (depth >= MAX_BODY_DEPTH) throw tooDeep(MAX_BODY_DEPTH);
  const within = { messages, depth: depth + 1, budget };
  const message: Message = {};
  for (const { name, type, required } of fields) {
    if (required && typeof type === 'object') message[name] = 'list' in type ? [] : {};
  }
  for (const found of wireFields(bytes)) {
    const field = fields.find(({ number }) => number === found.number);
    if (field !== undefined) addField(within, message, field, found);
  }
  return message;
}

function addField(context: DecodeContext, message: Message, { name, type }: MessageField, found: WireField): void {
  context.budget?.spend(1);
  if (!isCollection(type)) {
    const value = readValue(context, name, type, found);
    if (value !== undefined) message[name] = value;
  } else if ('list' in type) {
    const list = (message[name] ??= []);
    if (isList(list)) for (const item of listItems(context, name, type.list, found)) list.push(item);
  } else {
    const map = (message[name] ??= {});
    const { key, value } = readEntry(context, name, type.map, delimited(name, found));
    if (isRecord(map)) setOwn(map, key, value);
  }
}

function* listItems(context: DecodeContext, name: string, type: FieldType, found: WireField): Generator {
  const wireType = wireTypeOf(type);
  if (found.wireType !== WIRE.delimited || wireType === WIRE.delimited) yield readValue(context, name, type, found);
  else {
    for (const value of packedNumbers(found.value, wireType)) {
      context.budget?.spend(1);
      yield scalarOf(name, type, value);
    }
  }
}

/** A value that is left out is its type's zero. */
function readEntry(
  context: DecodeContext,
  name: string,
  type: FieldType,
  bytes: Buffer,
): { key: string; value: unknown } {
  let key = '';
  let value =
    wireTypeOf(type) === WIRE.delimited ? readNested(context, type, Buffer.alloc(0)) : scalarOf(name, type, 0);
  for (const found of wireFields(bytes)) {
    if (found.number === 1) key = delimited(name, found).toString();
    else if (found.number === 2) value = readValue(context, name, type, found);
  }
  return { key, value };
}

function readValue(context: DecodeContext, name: string, type: FieldType, found: WireField): unknown {
  if (found.wireType !== wireTypeOf(type)) throw wrongWireType(name, found);
  return found.wireType === WIRE.delimited ? readNested(context, type, found.value) : scalarOf(name, type, found.value);
}

function readNested(context: DecodeContext, type: FieldType, bytes: Buffer): unknown {
  if (type === 'Time' || type === 'Json' || type === 'IntOrString') {
    const box = readFields(context, BOXES[type].fields, bytes);
    if (typeof box.raw === 'string' && context.budget) atOnce(context.budget.spendOnJson(Buffer.from(box.raw)));
    return BOXES[type].unpack(box);
  }
  if (typeof type === 'string') return bytes.toString();
  if ('message' in type) return readFields(context, fieldsOf(context.messages, type.message), bytes);
  return readFields(context, wrapperOf(type), bytes).items;
}

function scalarOf(name: string, type: FieldType, value: number): number | boolean {
  if (!Number.isFinite(value)) throw new Malformed(`${name} must be a finite number, and is ${value}`);
  return type === 'bool' ? value !== 0 : value;
}

function delimited(name: string, found: WireField): Buffer {
  if (found.wireType !== WIRE.delimited) throw wrongWireType(name, found);
  return found.value;
}

const wrongWireType = (name: string, { number, wireType }: WireField) =>
  new Malformed(`field ${number}, ${name}, cannot have the wire type ${wireType}`);
