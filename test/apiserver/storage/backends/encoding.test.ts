import { expect } from 'chai';
import { decodeBatch, encodeBatch } from '../../../../src/apiserver/storage/backends/encoding.js';
import { decodeObject } from '../../../../src/apiserver/storage/backends/level/format.js';

describe('a stored revision that is out of range', () => {
  it('makes an entry of the log damaged, though its checksum is right', () => {
    const endingAt = (revision) => ({
      parent: { revision: 1, commit: 'a' },
      position: { revision, commit: 'b' },
      changes: [],
    });
    expect(decodeBatch(encodeBatch(endingAt(2 ** 53 - 1)))).to.deep.equal(endingAt(2 ** 53 - 1));
    expect(decodeBatch(encodeBatch(endingAt(2 ** 53)))).to.equal(undefined);
  });

  it("reads as 0 in one of level's objects, so that a backup can hold it", () => {
    const value = Buffer.concat([Buffer.alloc(8, 0xff), Buffer.from('{}')]);
    expect(decodeObject('k/a', value)).to.deep.equal({ key: 'k/a', revision: 0, bytes: Buffer.from('{}') });
  });
});
