import protobuf, { type Reader } from 'protobufjs/minimal.js';
import { Malformed } from '../codec/document.js';
import { messageOf } from '../errors/message-of.js';
import { WIRE } from './model.js';

/** One field as it stands in the bytes, before its type is known. */
export type WireField = { readonly number: number } & (
  | { readonly wireType: typeof WIRE.delimited; readonly value: Buffer }
  | { readonly wireType: typeof WIRE.varint | typeof WIRE.fixed64; readonly value: number }
);

const FIXED32 = 5;

/** Throws Malformed. */
export function* wireFields(bytes: Buffer): Generator<WireField> {
  const reader = protobuf.Reader.create(bytes);
  while (reader.pos < reader.len) {
    const field = asMalformed(() => nextField(reader, bytes));
    if (field !== undefined) yield field;
  }
}

/** The numbers of a packed list, which is how proto3 writes a repeated scalar. */
export function* packedNumbers(bytes: Buffer, wireType: number): Generator<number> {
  const reader = protobuf.Reader.create(bytes);
  while (reader.pos < reader.len)
    yield asMalformed(() => (wireType === WIRE.fixed64 ? reader.double() : integer(reader)));
}

function nextField(reader: Reader, bytes: Buffer): WireField | undefined {
  const tag = reader.uint32();
  const [number, wireType] = [tag >>> 3, tag & 7];
  if (number === 0) throw new Error('a field has the number 0');
  if (wireType === WIRE.varint) return { number, wireType, value: integer(reader) };
  if (wireType === WIRE.fixed64) return { number, wireType, value: reader.double() };
  if (wireType === FIXED32) return void reader.skip(4);
  if (wireType !== WIRE.delimited) throw new Error(`field ${number} has the wire type ${wireType}`);
  const length = reader.uint32();
  return { number, wireType, value: bytes.subarray(reader.pos, reader.skip(length).pos) };
}

/** Past 2^53 it is rounded to a number that is still too large for any schema to accept. */
const integer = (reader: Reader): number => protobuf.util.LongBits.from(reader.int64()).toNumber();

function asMalformed<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Malformed(`it is not valid protobuf: ${messageOf(error)}`);
  }
}
