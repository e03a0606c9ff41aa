import { expect } from 'chai';
import { parseJsonPatch } from '../../../src/machinery/patch/json-patch.js';
import { refusal, times } from './fixtures.js';

const REJECTED = '422 the server rejected our request due to an error in our request:';
const refusalOf = (target, patch) => refusal(() => parseJsonPatch(patch)(target));

describe('JSON patch', () => {
  it('performs the operations in order, each on the result of the last', () => {
    const apply = parseJsonPatch([
      { op: 'add', path: '/list/-', value: { n: 2 } },
      { op: 'copy', from: '/list/-1', path: '/a~1b~01' },
      { op: 'replace', path: '/list/1/n', value: 3 },
      { op: 'move', from: '/list/0', path: '/first' },
      { op: 'test', path: '/list', value: [{ n: 3 }] },
      { op: 'remove', path: '/old' },
    ]);
    expect(apply({ list: [1], old: null })).to.deep.equal({ list: [{ n: 3 }], 'a/b~1': { n: 2 }, first: 1 });
  });

  it('replaces the whole object at the empty path', () => {
    expect(parseJsonPatch([{ op: 'replace', path: '', value: { b: 2 } }])({ a: 1 })).to.deep.equal({ b: 2 });
  });

  it('names the operation that fails, and finds no inherited key', () => {
    expect(refusalOf({}, [{ op: 'remove', path: '/constructor' }])).to.equal(
      `${REJECTED} operation 0 ("remove" at "/constructor"): there is no key "constructor"`,
    );
  });

  it('accepts 10,000 insertions at the head of a list of 10,000', () => {
    const apply = parseJsonPatch(times(10_000, () => ({ op: 'add', path: '/list/0', value: 1 })));
    expect(apply({ list: times(10_000, () => 0) }).list).to.have.length(20_000);
  });

  it('refuses to shift a huge list again and again', () => {
    const patch = times(10_000, () => ({ op: 'move', from: '/list/0', path: '/list/1' }));
    expect(refusalOf({ list: times(1_000_000, () => 0) }, patch)).to.match(/^413 .* at most 200000000 list items$/);
  });

  it('refuses copies that keep doubling the object', () => {
    const patch = times(100, () => ({ op: 'copy', from: '/list', path: '/list/-' }));
    expect(refusalOf({ list: ['text'] }, patch)).to.match(/^422 .*: the patch copies more than 3145728 bytes$/);
  });

  it('refuses nesting that moves build up, in the result and in a copy', () => {
    const wrap = [
      { op: 'add', path: '/b', value: {} },
      { op: 'move', from: '/a', path: '/b/a' },
      { op: 'move', from: '/b', path: '/a' },
    ];
    const patch = times(3333, () => wrap).flat();
    expect(refusalOf({ a: 1 }, patch)).to.equal(`${REJECTED} the data is nested more than 256 levels deep`);
    expect(refusalOf({ a: 1 }, [...patch, { op: 'copy', from: '/a', path: '/c' }])).to.equal(
      `${REJECTED} operation 9999 ("copy" at "/c"): the data is nested more than 256 levels deep`,
    );
  });
});
