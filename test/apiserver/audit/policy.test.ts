import { expect } from 'chai';
import { parsePolicy } from '../../../src/apiserver/audit/parse-policy.js';
import { treatmentOf, withAliases } from '../../../src/apiserver/audit/policy.js';
import { workerPools } from '../../../src/examples/workers/workers.js';
import { parseRequestInfo } from '../../../src/machinery/request-info.js';

const policyOf = (yaml, warn = expect.fail) => parsePolicy(`apiVersion: audit.k8s.io/v1\nkind: Policy\n${yaml}`, warn);
const ann = { username: 'ann', groups: ['staff'], extra: {} };
const PATHS = {
  list: '/apis/g.io/v1/namespaces/a/things',
  object: '/apis/g.io/v1/namespaces/a/things/x',
  status: '/apis/g.io/v1/namespaces/a/things/x/status',
  cluster: '/apis/g.io/v1/others/y',
  probe: '/readyz/ping',
};
const ALL = Object.keys(PATHS);

describe('an audit policy', () => {
  const matches = {
    'users: [ann]': ALL,
    'users: [bob]': [],
    'users: null': ALL,
    'userGroups: [guests, staff]': ALL,
    'userGroups: [guests]': [],
    'verbs: [list]': ['list'],
    'namespaces: [a]': ['list', 'object', 'status'],
    'namespaces: [""]': ['cluster'],
    'resources: [{group: g.io}]': ['list', 'object', 'status', 'cluster'],
    'resources: [{group: "*"}]': ['list', 'object', 'status', 'cluster'],
    'resources: [{group: "*", resources: [things]}]': ['list', 'object'],
    'resources: [null]': [],
    'resources: [{group: g.io, resources: [null, others]}]': ['cluster'],
    'namespaces: [null]': ['cluster'],
    'verbs: [null]': [],
    'resources: [{resources: [things]}]': [],
    'resources: [{group: g.io, resources: [things]}]': ['list', 'object'],
    'resources: [{group: g.io, resources: [things/status]}]': ['status'],
    'resources: [{group: g.io, resources: ["*/status"]}]': ['status'],
    'resources: [{group: g.io, resources: [things/*]}]': ['list', 'object', 'status'],
    'resources: [{group: g.io, resources: ["*"], resourceNames: [x]}]': ['object', 'status'],
    'nonResourceURLs: ["*"]': ['probe'],
    'nonResourceURLs: [/readyz*]': ['probe'],
    'nonResourceURLs: [/readyz]': [],
  };
  for (const [fields, expected] of Object.entries(matches)) {
    it(`matches ${expected.join(', ') || 'nothing'} with ${fields}`, () => {
      const policy = policyOf(`rules: [{level: Metadata, ${fields}}]`);
      expect(ALL.filter((name) => treatmentOf(policy, parseRequestInfo('GET', PATHS[name]), ann))).to.eql(expected);
    });
  }

  it("goes by the first rule that matches, whose stages add to the policy's and whose omitManagedFields wins", () => {
    const policy = policyOf(`
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - {level: None, verbs: [list]}
  - {level: Request, users: [ann], omitStages: [Panic], omitManagedFields: false}
  - {level: Metadata}`);
    const treat = (path, user) => treatmentOf(policy, parseRequestInfo('GET', path), user);
    expect([treat(PATHS.list, ann), treat(PATHS.object, ann), treat(PATHS.object, undefined)]).to.eql([
      undefined,
      { level: 'Request', omitStages: ['RequestReceived', 'Panic'], omitManagedFields: false },
      { level: 'Metadata', omitStages: ['RequestReceived'], omitManagedFields: true },
    ]);
  });

  it('warns of unknown and repeated fields, and goes on without them', () => {
    const warnings = [];
    const policy = policyOf('rules: [{level: None, level: Request, user: [ann]}]', (text) => warnings.push(text));
    expect(policy.rules).to.eql([{ level: 'Request' }]);
    expect(warnings).to.eql(['line 3: key "level" already set in map', 'rules[0] has the unknown field "user"']);
  });

  it('is the first document of YAML 1.1, and needs no kind', () => {
    const text = 'apiVersion: audit.k8s.io/v1\nomitManagedFields: yes\nrules: [{level: None}]\n---\nrules: []';
    expect(parsePolicy(text, expect.fail)).to.deep.include({ omitManagedFields: true, rules: [{ level: 'None' }] });
  });

  describe('for a kind in two groups', () => {
    const GROUPS = ['workers.example.com', 'fleet.example.org'];
    const kinds = workerPools.map(({ kind }) => kind);
    const TARGETS = ['workerpools', 'workerpools/a', 'workerpools/a/scale', 'others'];
    const recorded = (entry, group, served = kinds) => {
      const policy = withAliases(policyOf(`rules: [{level: Metadata, resources: [${entry}]}]`), served);
      const path = (target) => `/apis/${group}/v1/namespaces/n/${target}`;
      return TARGETS.filter((target) => treatmentOf(policy, parseRequestInfo('GET', path(target)), ann));
    };
    for (const [named, used] of [GROUPS, GROUPS.toReversed()]) {
      for (const [fields, expected] of Object.entries({
        'resources: []': TARGETS.slice(0, 3),
        'resources: ["*"]': TARGETS.slice(0, 3),
        'resources: [workerpools]': TARGETS.slice(0, 2),
        'resources: ["*/scale"]': ['workerpools/a/scale'],
        'resources: [workerpools/*], resourceNames: [a]': TARGETS.slice(1, 3),
        'resources: [others]': [],
      })) {
        it(`holds under ${used} with ${fields} of ${named}`, () =>
          expect(recorded(`{group: ${named}, ${fields}}`, used)).to.eql(expected));
      }
    }

    it('holds under the new name once the old one is no longer served', () =>
      expect(recorded(`{group: ${GROUPS[0]}}`, GROUPS[1], kinds.slice(1))).to.eql(TARGETS.slice(0, 3)));
  });

  const refusals = {
    '[]': 'rules must not be empty',
    '[{}]': "rules[0] must have required property 'level'",
    '[{level: All}]': 'rules[0].level must be one of ["None","Metadata","Request","RequestResponse"]',
    '[null]': "rules[0] must have required property 'level'",
    '[{level: None, verbs: get}]': 'rules[0].verbs must be array',
    '[{level: None, verbs: [1]}]': 'rules[0].verbs[0] must be string',
    '[{level: None, omitStages: [Done]}]': 'rules[0].omitStages[0] must be one of',
    '[{level: None, nonResourceURLs: [/a*b]}]': 'rules[0].nonResourceURLs[0] must start with "/"',
    '[{level: None, nonResourceURLs: [/a], namespaces: [a]}]': 'rules[0].nonResourceURLs cannot share a rule',
    '[{level: None, resources: [{group: apps/v1}]}]': 'rules[0].resources[0].group must be the name of an API group',
    '[{level: None, resources: [{resourceNames: [x]}]}]': 'rules[0].resources[0].resourceNames needs resources',
  };
  for (const [rules, message] of Object.entries(refusals)) {
    it(`is refused with the rules ${rules}`, () => expect(() => policyOf(`rules: ${rules}`)).to.throw(message));
  }
});
