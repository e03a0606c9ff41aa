import { expect } from 'chai';
import { parseStrategicPatch } from '../../../src/machinery/patch/strategic/strategic-patch.js';
import { refusal, times, TREE } from './fixtures.js';

const merge = (target, patch) => parseStrategicPatch(patch, TREE)(target);

describe('strategic merge patch', () => {
  it('merges free-form data as a merge patch, in which directives are plain keys', () => {
    const merged = merge({ free: { a: 1, b: 2, tags: [1] } }, { free: { a: null, tags: [2], $patch: 'delete' } });
    expect(merged).to.deep.equal({ free: { b: 2, tags: [2], $patch: 'delete' } });
  });

  it('replaces an object whose strategy is replace', () => {
    expect(merge({ whole: { name: 'a' } }, { whole: { tags: ['b'] } })).to.deep.equal({ whole: { tags: ['b'] } });
  });

  it('leaves unknown fields for the decoder to report', () => {
    expect(merge({ name: 'a' }, { other: { b: [1] } })).to.deep.equal({ name: 'a', other: { b: [1] } });
  });

  it('names the list in which an item lacks its merge key', () => {
    const patch = { items: [{ name: 'a', items: [{}] }] };
    expect(refusal(() => merge({ items: [{ name: 'a', items: [] }] }, patch))).to.equal(
      '400 invalid strategic merge patch at items[0].items: an item does not contain the merge key "name"',
    );
  });

  it('answers 422 to a list of lists', () => {
    expect(refusal(() => merge({ tags: [] }, { tags: [[]] }))).to.match(/^422 .* at tags: lists of lists cannot be/);
  });

  it('reverses a list of 80,000 items', () => {
    const items = times(80_000, (index) => ({ name: `${index}` }));
    const reversed = [...items].reverse();
    const merged = merge({ items }, { items: reversed, '$setElementOrder/items': reversed });
    expect(JSON.stringify(merged.items)).to.equal(JSON.stringify(reversed));
  });

  it('refuses to merge into one large item again and again', () => {
    const target = { items: [{ name: 'a', tags: times(50_000, String) }] };
    const patch = { items: times(50_000, () => ({ name: 'a', tags: [] })) };
    expect(refusal(() => merge(target, patch))).to.match(/^413 .* at most 3145728 bytes$/);
  });
});
