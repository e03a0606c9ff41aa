import { expect } from 'chai';
import { ObjectIndex } from '../../../src/apiserver/storage/cache/object-index.js';

describe('the count of an object index', () => {
  const put = (index, key) => index.set(key, { key, bytes: Buffer.alloc(1) });
  const counts = (index) => ['k/', 'k/a/', 'k/ab/'].map((prefix) => index.count({ prefix }));

  it('follows creates and deletes under each prefix, and not in an earlier clone', () => {
    const index = new ObjectIndex();
    for (const key of ['k/a/x', 'k/a/y', 'k/a/y', 'k/ab/x', 'other/x']) put(index, key);
    const earlier = index.clone();
    for (const key of ['k/ab/x', 'k/a/missing']) index.set(key, undefined);
    put(index, 'k/a/z');
    expect(counts(index)).to.deep.equal([3, 3, 0]);
    expect(counts(earlier)).to.deep.equal([3, 2, 1]);
  });

  it('gives what follows a key, and 0 or 1 for a single key', () => {
    const index = new ObjectIndex();
    for (let number = 1000; number < 3000; number++) put(index, `k/${number}`);
    const after = (key) => index.count({ prefix: 'k/' }, key);
    expect(['a', 'k/1000', 'k/2499', 'k/2999', 'z'].map(after)).to.deep.equal([2000, 1999, 500, 0, 0]);
    expect(['k/1000', 'k/100'].map((key) => index.count({ key }))).to.deep.equal([1, 0]);
  });
});
