import { expect } from 'chai';
import { describeStore, parseStoreRecord } from '../../../src/apiserver/store-identity/record.js';

describe('the record of a store', () => {
  it('is empty without an id', () => {
    for (const configMap of [undefined, 'text', {}, { data: null }, { data: { id: '', turn: '3' } }]) {
      expect(parseStoreRecord(configMap)).to.equal(undefined);
    }
  });

  it('still names its store when the other keys are damaged', () => {
    const record = parseStoreRecord({ data: { id: 'a', turn: '-1', node: '' } });
    expect(record).to.deep.equal({ id: 'a', turn: 0, run: '', storage: undefined, node: undefined });
    expect(describeStore(record)).to.equal('store a');
  });

  it('is described with its place', () => {
    const record = parseStoreRecord({ data: { id: 'a', turn: '7', storage: 'level:/data', node: 'one' } });
    expect(describeStore(record)).to.equal('store a (level:/data on node one)');
  });
});
