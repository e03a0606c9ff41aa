import { expect } from 'chai';
import { parseRequestInfo } from '../../../src/machinery/request-info.js';
import { classifierOf, EVERYTHING, level, schema } from './flows.js';

const ROBOT = { username: 'system:serviceaccount:shop:robot', groups: ['machines'], extra: {} };
const THINGS = '/apis/a.example.com/v1/namespaces/shop/things';
const flowOf = (schemas, target = THINGS, levels = ['a', 'b'].map((name) => level(name))) =>
  classifierOf(schemas, levels)(ROBOT, parseRequestInfo('GET', target));

describe("the cluster's FlowSchemas", () => {
  const by = (kind, field, subject) => ({ subjects: [{ kind, [field]: subject }] });
  const account = (namespace, name) => by('ServiceAccount', 'serviceAccount', { namespace, name });
  const on = (rule) => ({ resourceRules: [{ ...EVERYTHING, ...rule }] });
  const at = (url) => ({ nonResourceRules: [{ verbs: ['get'], nonResourceURLs: [url] }] });
  const CASES = [
    [true, 'its user', by('User', 'user', { name: ROBOT.username })],
    [false, 'another user', by('User', 'user', { name: 'machines' })],
    [true, 'its group', by('Group', 'group', { name: 'machines' })],
    [false, 'another group', by('Group', 'group', { name: 'people' })],
    [true, 'its account', account('shop', 'robot')],
    [true, "all of its namespace's accounts", account('shop', '*')],
    [false, 'the accounts of a namespace that starts alike', account('sho', '*')],
    [false, 'another verb', on({ verbs: ['watch'] })],
    [false, 'another API group', on({ apiGroups: [''] })],
    [false, 'another namespace', on({ namespaces: ['other'] })],
    [false, 'the resource, for a subresource', on({ resources: ['things'] }), `${THINGS}/a/status`],
    [true, 'the subresource', on({ resources: ['things/status'] }), `${THINGS}/a/status`],
    [false, 'every namespace, for a list across them', on({ clusterScope: false }), '/apis/a.example.com/v1/things'],
    [false, 'resources, for a path', {}, '/version'],
    [true, 'a path above it', at('/openapi'), '/openapi/v3'],
    [true, 'a path above it, with a star', at('/openapi/*'), '/openapi/v3'],
    [false, 'a path that starts alike', at('/open'), '/openapi/v3'],
  ];
  for (const [matches, what, rule, target] of CASES) {
    it(`${matches ? 'take' : 'leave'} a request if they name ${what}`, () =>
      expect(flowOf([schema('a', rule)], target).schemaName).to.equal(matches ? 'a' : 'global-default'));
  }

  it('are tried by precedence and then by name, and only if their level exists', () => {
    const first = { matchingPrecedence: 2 };
    expect(flowOf([schema('b', {}), schema('a', {})]).level.name).to.equal('a');
    expect(flowOf([schema('a', {}), schema('b', {}, first), schema('_lost', {}, first)]).level.name).to.equal('b');
  });

  it('tell flows apart by user, by namespace or not at all', () => {
    const methods = [{ type: 'ByUser' }, { type: 'ByNamespace' }, undefined];
    const ids = methods.map((distinguisherMethod) => flowOf([schema('a', {}, { distinguisherMethod })]).id);
    expect(ids).to.deep.equal([`a/${ROBOT.username}`, 'a/shop', 'a/']);
  });
});
