import { expect } from 'chai';
import {
  matchesSelectors,
  matchRules,
  parseLabelSelectorObject,
  parseRules,
} from '../../../../src/apiserver/admission/matching/match-resources.js';
import { kinds } from '../../../fixtures/apis/generated/index.js';

const EVERYTHING = { apiGroups: ['*'], apiVersions: ['*'], operations: ['*'], resources: ['*'] };
const CREATE = {
  operation: 'CREATE',
  kind: kinds.Shelf,
  version: kinds.Shelf.versions.find(({ name }) => name === 'v1'),
  name: 'a',
  subresource: '',
};
const STATUS = { subresource: 'status' };

describe('admission rules', () => {
  const cases = {
    'skip another group': [[{ apiGroups: [''] }], {}, undefined],
    'skip another resource': [[{ resources: ['authors'] }], {}, undefined],
    'leave subresources out of *': [[{}], STATUS, undefined],
    'take a subresource of any resource': [[{ resources: ['*/status'] }], STATUS, 'v1'],
    'take the resource itself for shelves/*': [[{ resources: ['shelves/*'] }], {}, 'v1'],
    'take a listed name': [[{ resourceNames: ['a'] }], {}, 'v1'],
    'skip a name that is not listed': [[{ resourceNames: ['b'] }], {}, undefined],
    'take a cluster-scoped kind for the scope Cluster': [[{ scope: 'Cluster' }], { kind: kinds.Author }, 'v1'],
    'fall back on an equivalent version': [[{ apiVersions: ['v9', 'v1beta1'] }], {}, 'v1beta1'],
    "prefer the request's version, even in a later rule": [[{ apiVersions: ['v1beta1'] }, {}], {}, 'v1'],
  };
  for (const [behaviour, [changes, request, expected]] of Object.entries(cases)) {
    it(behaviour, () => {
      const rules = parseRules(changes.map((change) => ({ ...EVERYTHING, ...change })));
      expect(matchRules(rules, 'Equivalent', { ...CREATE, ...request })?.name).to.equal(expected);
    });
  }
});

describe('admission selectors', () => {
  it('apply no namespace selector to a cluster-scoped object', async () => {
    const selectors = { namespaceSelector: parseLabelSelectorObject({ matchLabels: { a: 'b' } }), objectSelector: [] };
    expect(await matchesSelectors(selectors, { namespace: '', object: { metadata: {} } }, {})).to.equal(true);
  });

  it('do not take the absent object of a create for one without labels', async () => {
    const objectSelector = parseLabelSelectorObject({ matchExpressions: [{ key: 'skip', operator: 'DoesNotExist' }] });
    const request = { namespace: 'east', object: { metadata: { labels: { skip: 'yes' } } } };
    expect(await matchesSelectors({ namespaceSelector: [], objectSelector }, request, {})).to.equal(false);
  });
});
