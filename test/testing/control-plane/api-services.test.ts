import { expect } from 'chai';
import { servedVersions } from '../../../src/testing/control-plane/api-services.js';

const kind = (group, plural, ...names) => ({ group, plural, versions: names.map((name) => ({ name })) });

describe('servedVersions', () => {
  it('gives the preferred version the highest priority in its group, though the first kind lacks it', () => {
    const kinds = [kind('a.io', 'nuts', 'v1'), kind('a.io', 'bolts', 'v2', 'v1'), kind('b.io', 'gears', 'v1')];
    expect(servedVersions({ kinds })).to.eql([
      { group: 'a.io', version: 'v2', priority: 20, plurals: ['bolts'] },
      { group: 'a.io', version: 'v1', priority: 15, plurals: ['nuts', 'bolts'] },
      { group: 'b.io', version: 'v1', priority: 15, plurals: ['gears'] },
    ]);
  });
});
