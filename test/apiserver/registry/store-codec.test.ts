import { expect } from 'chai';
import { defineResource } from '../../../src/apiserver/index.js';
import { storeCodec } from '../../../src/apiserver/registry/stored/store-codec.js';
import { kinds } from '../../fixtures/apis/generated/index.js';
import { GROUP } from '../../fixtures/library-objects.js';

describe('stored bytes from another release', () => {
  const revive = (key, object) =>
    storeCodec([defineResource(kinds.Shelf)]).revive(key, Buffer.from(JSON.stringify(object)));
  const KEY = `${GROUP}/shelves/east/a`;
  const metadata = { name: 'a', resourceVersion: '7', labels: { a: 'b' } };
  const written = (version, spec) => ({ apiVersion: `${GROUP}/${version}`, kind: 'Shelf', metadata, spec });

  for (const [version, spec] of [
    ['v1', { title: 't', curator: 'Ann' }],
    ['v1beta1', { title: 't', keeper: 'Ann' }],
  ]) {
    it(`come back from ${version} in the storage version, with today's defaults`, () => {
      const { bytes, labels } = revive(KEY, written(version, spec));
      expect(JSON.parse(bytes)).to.deep.equal(
        written('v1', { title: 't', curator: 'Ann', access: 'Public', capacity: 50 }),
      );
      expect(labels).to.deep.equal({ a: 'b' });
    });
  }

  it('are refused when their version is unknown', () => {
    expect(() => revive(KEY, written('v9', {}))).to.throw(`it is stored as ${GROUP}/v9`);
  });

  it('are left alone when their kind is unknown', () => {
    expect(revive(`${GROUP}/desks/a`, { a: 1 }).bytes.toString()).to.equal('{"a":1}');
  });
});
