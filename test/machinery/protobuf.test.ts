import { expect } from 'chai';
import fc from 'fast-check';
import { Malformed } from '../../src/machinery/codec/document.js';
import { decodeMessage } from '../../src/machinery/protobuf/decode.js';
import { encodeMessage } from '../../src/machinery/protobuf/encode.js';
import { decodeDocument } from '../../src/machinery/protobuf/envelope.js';
import { metaMessage } from '../../src/machinery/protobuf/meta-messages.js';

const holding = (type) => ({ root: 'M', messages: { M: [{ name: 'a', number: 1, type }] } });
const bytes = (hex) => Buffer.from(hex.replaceAll(' ', ''), 'hex');

describe('protobuf', () => {
  for (const [name, type, value, hex] of [
    ['a string', 'string', 'é', '0a 02 c3a9'],
    ['an empty string, which is not an absent one', 'string', '', '0a 00'],
    ['a negative int32, in ten bytes', 'int32', -2, '08 feffffffffffffffff01'],
    ['the largest safe integer', 'int64', 2 ** 53 - 1, '08 ffffffffffffff0f'],
    ['a double', 'double', 0.5, '09 000000000000e03f'],
    ['a time', 'Time', '1970-01-01T00:00:01.5Z', '0a 08 0801 1080cab5ee01'],
    ['free-form data', 'Json', [null], '0a 08 0a06 5b6e756c6c5d'],
    ['an IntOrString that is a string', 'IntOrString', '5', '0a 05 0801 1a0135'],
    ['a list', { list: 'bool' }, [true, false], '0801 0800'],
    ['a list of lists', { list: { list: 'int32' } }, [[], [7]], '0a00 0a02 0807'],
    ['a map', { map: 'int32' }, { k: 7 }, '0a 05 0a016b 1007'],
  ]) {
    it(`writes and reads ${name}`, () => {
      expect(encodeMessage(holding(type), { a: value })).to.deep.equal(bytes(hex));
      expect(decodeMessage(holding(type), bytes(hex))).to.deep.equal({ a: value });
    });
  }

  for (const [name, type, hex, expected] of [
    ['a packed list', { list: 'int32' }, '0a 02 0708', { a: [7, 8] }],
    ["a map's entry with neither key nor value", { map: 'string' }, '0a 00', { a: { '': '' } }],
    ['the time that Go writes for none', 'Time', '0a 00', {}],
    ['past unknown fields of each wire type', 'bool', '1001 1a00 2501020304 290102030405060708 0801', { a: true }],
  ]) {
    it(`reads ${name}`, () => expect(decodeMessage(holding(type), bytes(hex))).to.deep.equal(expected));
  }

  for (const [type, hex, message] of [
    ['string', '0a 05 61', 'it is not valid protobuf'],
    ['string', '08 01', 'field 1, a, cannot have the wire type 0'],
    ['double', '09 000000000000f07f', 'a must be a finite number, and is Infinity'],
    ['Time', '0a 08 08ffffffffffff01', 'a time is out of range'],
  ]) {
    it(`refuses with: ${message}`, () => {
      expect(() => decodeMessage(holding(type), bytes(hex))).to.throw(Malformed, message);
    });
  }

  it('refuses a message that is nested without end', () => {
    const type = holding({ message: 'M' });
    const deep = Array.from({ length: 300 }).reduce((a) => ({ a }), {});
    expect(() => decodeMessage(type, encodeMessage(type, deep))).to.throw(Malformed, 'nested more than 256');
  });

  it('meets any bytes with an object or a complaint', () => {
    const anyBytes = fc.uint8Array({ maxLength: 30, max: 0x8a });
    const isHandled = (content) => {
      const document = Buffer.from([...Buffer.from('k8s\0'), 0x12, content.length, ...content]);
      try {
        return decodeDocument(metaMessage('ObjectMeta'), document) instanceof Object;
      } catch (error) {
        return error instanceof Malformed;
      }
    };
    fc.assert(fc.property(anyBytes, isHandled), { seed: 1, numRuns: 3000 });
  });
});
