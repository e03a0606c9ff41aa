import { expect } from 'chai';
import { backendName } from '../../../../src/apiserver/storage/backends/storage-url.js';

describe("a store's name", () => {
  for (const [url, name] of [
    ['level:/data/../store/', 'level:/store'],
    ['postgres://me:secret@db:5432/shop?password=secret', 'postgres://db:5432/shop'],
    ['postgres://me:12/secret@db/shop', 'the database'],
    ['me:secret@db/shop', 'the database'],
  ]) {
    it(`is "${name}" for ${url}`, () => expect(backendName(url)).to.equal(name));
  }
});
