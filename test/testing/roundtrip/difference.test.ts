import { expect } from 'chai';
import { SchemaNode } from '../../../src/machinery/scheme/schema.js';
import { firstDifference } from '../../../src/testing/roundtrip/difference.js';
import { kinds } from '../../fixtures/apis/generated/index.js';

describe('what counts as a loss', () => {
  const root = SchemaNode.of(kinds.Shelf.hubSchema);
  const cases = {
    'not an empty list for an absent one': [{}, { tags: [] }, undefined],
    'not an absent map for an empty one': [{ loans: {} }, {}, undefined],
    'not the order of keys': [{ title: 'a', curator: 'b' }, { curator: 'b', title: 'a' }, undefined],
    'an empty object': [{ mounting: {} }, {}, 'spec.mounting was {} and became absent'],
    'empty free-form data': [{ extra: {} }, {}, 'spec.extra was {} and became absent'],
    'an empty list in free-form data': [{ extra: { a: [] } }, { extra: {} }, 'spec.extra.a was [] and became absent'],
    'the order of items': [{ tags: ['a', 'b'] }, { tags: ['b', 'a'] }, 'spec.tags[0] was "a" and became "b"'],
  };
  for (const [name, [before, after, expected]] of Object.entries(cases)) {
    it(name, () => expect(firstDifference({ spec: before }, { spec: after }, root)).to.equal(expected));
  }
});
