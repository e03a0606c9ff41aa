import { expect } from 'chai';
import { bodyParsers } from '../../../src/apiserver/endpoints/request/body.js';
import { denseBytesOf } from '../../../src/machinery/object-size.js';
import { SchemaNode } from '../../../src/machinery/scheme/schema.js';
import { atOnce } from '../../../src/machinery/steps.js';
import { refuseTooWide } from '../../../src/machinery/validation/size.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { billOfMaterials, GROUP, shelf } from '../../fixtures/library-objects.js';
import { encodeDocument, PROTOBUF } from '../../support/protobuf.js';

const MIB = 1024 * 1024;
const TOO_MANY = "more values than the server's heap can work on (set by Node's --max-old-space-size)";
const { protobuf, schema } = kinds.Shelf.versions.find(({ name }) => name === 'v1');
const limit = (heapMebibytes, maxBytes = 64 * MIB) => ({ maxBytes, origin: '', heapBytes: heapMebibytes * MIB });

describe('the bounds that follow from the heap', () => {
  it('leave the default size limit as it is, and never exceed a raised one', () => {
    const limits = [limit(64, 3 * MIB), limit(64), limit(512), limit(8192)];
    expect(limits.map((each) => denseBytesOf(each) / MIB)).to.deep.equal([3, 3, 8, 64]);
  });

  const asJson = (object) => Buffer.from(JSON.stringify(object));
  for (const [type, encode] of Object.entries({
    'application/json': asJson,
    'application/yaml': asJson,
    [PROTOBUF]: (object) => encodeDocument(protobuf, object),
  })) {
    const parse = (spec) =>
      atOnce(
        bodyParsers(protobuf).get(type)(
          encode({ apiVersion: `${GROUP}/v1`, kind: 'Shelf', ...shelf('a', spec) }),
          3000,
        ),
      );

    it(`refuse a body of too many values as ${type}, and take one of as much text`, () => {
      expect(() => parse({ notices: Array(1100).fill('ab') })).to.throw(TOO_MANY);
      expect(() => parse({ extra: { a: Array(1100).fill({}) } })).to.throw(TOO_MANY);
      const text = '",{[\\'.repeat(1100);
      expect(parse({ notices: [text], extra: { text } }).value.spec.extra.text).to.equal(text);
    });
  }

  describe('on a decoded object', () => {
    const root = SchemaNode.of(schema);
    const keys = (count) =>
      shelf('a', { extra: Object.fromEntries(Array.from({ length: count }, (_, n) => [`k${n}`, 0])) });

    it('weigh a value that managedFields would list above one in an atomic list', () => {
      expect(() => refuseTooWide(root, keys(300_000), undefined, limit(256))).to.throw(TOO_MANY);
      expect(() => refuseTooWide(root, keys(300_000), undefined, limit(512))).not.to.throw();
      const bill = shelf('a', { extra: billOfMaterials(50_000) });
      expect(() => refuseTooWide(root, bill, undefined, limit(256))).not.to.throw();
    });

    it('let one that was stored under a larger heap change, and hardly grow', () => {
      const old = keys(300_000);
      expect(() => refuseTooWide(root, keys(300_010), old, limit(256))).not.to.throw();
      expect(() => refuseTooWide(root, keys(301_000), old, limit(256))).to.throw(TOO_MANY);
    });
  });
});
