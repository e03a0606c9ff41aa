import { expect } from 'chai';
import { mayReach } from '../../../src/machinery/patch/reach.js';

describe('mayReach', () => {
  const PATHS = { spec: ['spec'], managedFields: ['metadata', 'managedFields'] };

  for (const [patch, reached] of [
    [{ metadata: { labels: { a: 'b' } } }, ''],
    [{ spec: null }, 'spec'],
    [{ metadata: null }, 'managedFields'],
    [{ metadata: { managedFields: [{}] } }, 'managedFields'],
    [{ metadata: { $patch: 'replace' } }, 'managedFields'],
    [{ $retainKeys: ['metadata'] }, 'spec managedFields'],
    [[{ op: 'add', path: '/metadata/labels/a~1b', value: 'c' }], ''],
    [[{ op: 'add', path: '/specs', value: 1 }], ''],
    [[{ op: 'test', path: '/spec/title', value: 'a' }], 'spec'],
    [[{ op: 'copy', from: '/spec/title', path: '/metadata/labels/a' }], 'spec'],
    [[{ op: 'remove', path: '/metadata' }], 'managedFields'],
    [[{ op: 'replace', path: '', value: {} }], 'spec managedFields'],
  ]) {
    it(`says that ${JSON.stringify(patch)} reaches "${reached}"`, () => {
      expect(
        Object.keys(PATHS)
          .filter((name) => mayReach(patch, PATHS[name]))
          .join(' '),
      ).to.equal(reached);
    });
  }
});
