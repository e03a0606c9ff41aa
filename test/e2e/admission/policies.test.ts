import { expect } from 'chai';
import { EXPRESSIONS, SUBJECT } from '../../apiserver/admission/cel/expressions.js';
import { eventually, plane, server } from '../support/index.js';
import { GROUP, pizza, pizzasIn } from '../support/restaurant.js';
import { twinGroups } from '../support/twin.js';
import { keysOf, pizzaRule, usePolicies } from './policies-support.js';

const NEVER = [{ expression: 'false', message: 'no' }];
const BROKEN = [{ expression: 'object.spec.missing == 1' }];
const AT_MOST_TWO = 'object.spec.toppings.all(t, t.quantity <= 2)';
const WITHIN_LIMIT = {
  paramKind: { apiVersion: 'v1', kind: 'ConfigMap' },
  validations: [
    {
      expression: 'object.spec.toppings.all(t, t.quantity <= int(params.data.limit))',
      messageExpression: '"over " + params.kind + " " + params.metadata.name',
    },
  ],
};
const paramRef = (ref, parameterNotFoundAction = 'Deny') => ({ paramRef: { ...ref, parameterNotFoundAction } });
const inAlpha = () => [pizzaRule({ apiVersions: ['v1alpha1'] })];

const showing = (messageExpression) => ({ expression: 'false', messageExpression });
const UID_FLAG = '--requestheader-uid-headers=X-Remote-Uid';

const cases = () => ({
  plain: { policy: { validations: [{ expression: AT_MOST_TWO }] } },
  reason: { policy: { validations: [{ ...NEVER[0], reason: 'Forbidden' }] } },
  'bad-message': { policy: { validations: [{ ...NEVER[0], messageExpression: 'string(object.missing)' }] } },
  warn: { policy: { validations: NEVER }, binding: { validationActions: ['Warn', 'Audit'] } },
  fail: { policy: { validations: BROKEN } },
  ignore: { policy: { validations: BROKEN, failurePolicy: 'Ignore' } },
  annotation: { policy: { auditAnnotations: [{ key: 'k', valueExpression: 'string(object.missing)' }] } },
  variables: {
    policy: {
      variables: [
        { name: 'unread', expression: 'object.missing' },
        { name: 'quantities', expression: 'object.spec.toppings.map(t, t.quantity)' },
        { name: 'total', expression: 'variables.quantities.sum()' },
      ],
      validations: [{ expression: 'variables.total < 3', messageExpression: 'string(variables.total) + " portions"' }],
    },
  },
  conditions: { policy: { matchConditions: [{ name: 'big', expression: `!${AT_MOST_TWO}` }], validations: NEVER } },
  namespace: { policy: { validations: [{ expression: 'namespaceObject.metadata.name != request.namespace' }] } },
  excludes: {
    policy: {
      matchConstraints: { excludeResourceRules: [pizzaRule({ resourceNames: ['spared'] })] },
      validations: NEVER,
    },
  },
  narrowed: {
    policy: { validations: NEVER },
    binding: { matchResources: { objectSelector: { matchLabels: { hot: 'yes' } } } },
  },
  equivalent: {
    policy: {
      matchConstraints: { resourceRules: inAlpha() },
      validations: [{ expression: 'object.spec.toppings == ["salami"]', message: 'one salami' }],
    },
  },
  exact: { policy: { matchConstraints: { resourceRules: inAlpha(), matchPolicy: 'Exact' }, validations: NEVER } },
  changes: {
    policy: {
      matchConstraints: { resourceRules: [pizzaRule({ operations: ['UPDATE', 'DELETE'] })] },
      validations: [{ expression: 'object != null && object.spec == oldObject.spec', message: 'frozen' }],
    },
  },
  named: { policy: WITHIN_LIMIT, binding: paramRef({ name: 'four' }) },
  selected: { policy: WITHIN_LIMIT, binding: paramRef({ selector: { matchLabels: { limit: 'yes' } } }) },
  required: { policy: WITHIN_LIMIT, binding: paramRef({ name: 'absent' }) },
  optional: { policy: WITHIN_LIMIT, binding: paramRef({ name: 'absent' }, 'Allow') },
  'unknown-kind': {
    policy: { ...WITHIN_LIMIT, paramKind: { apiVersion: 'v1', kind: 'Nothing' } },
    binding: paramRef({ name: 'any' }),
  },
  own: {
    policy: {
      paramKind: { apiVersion: `${GROUP}/v1alpha1`, kind: 'Topping' },
      validations: [{ expression: 'object.spec.toppings.all(t, t.name != params.metadata.name)', message: 'banned' }],
    },
    binding: paramRef({ name: 'tomato' }),
  },
  fields: {
    policy: {
      paramKind: WITHIN_LIMIT.paramKind,
      validations: [
        ...['namespaceObject', 'namespaceObject.metadata', 'request', 'params.metadata'].map(keysOf),
        'dyn(request).uid == "" && dyn(request).object == null && dyn(request).oldObject == null ? "empty" : "set"',
      ].map(showing),
    },
    binding: { ...paramRef({ name: 'four' }), validationActions: ['Warn'] },
  },
  'custom-fields': {
    policy: {
      paramKind: { apiVersion: `${twinGroups.get(GROUP)}/v1alpha1`, kind: 'Topping' },
      validations: [{ expression: '!has(params.metadata.managedFields)', message: 'managed' }],
    },
    binding: paramRef({ name: 'managed-param' }),
  },
  uid: {
    policy: {
      failurePolicy: 'Ignore',
      validations: [{ expression: 'request.userInfo.uid == ""', messageExpression: 'request.userInfo.uid' }],
    },
  },
  // A validation that is false or fails gives a warning, so one request shows the outcome of each.
  table: {
    policy: { validations: EXPRESSIONS.map(([expression], index) => ({ expression, message: `row ${index}.` })) },
    binding: { validationActions: ['Warn'] },
  },
});

const THREE = { toppings: { salami: 3 } };
const MISSING = "expression 'object.spec.missing == 1' resulted in error: no such key: missing";

describe('ValidatingAdmissionPolicy, for a pizza and for the twin', () => {
  const here = usePolicies();
  const configMaps = () => `/api/v1/namespaces/${here.namespace}/configmaps`;
  const source = (name) => `ValidatingAdmissionPolicy '${here.nameOf(name)}' with binding '${here.nameOf(name)}'`;

  before('install the policies', async () => {
    await here.grant(GROUP, 'toppings');
    const apiVersion = `${twinGroups.get(GROUP)}/v1alpha1`;
    await here.grant(twinGroups.get(GROUP), 'toppings');
    await here.add(`/apis/${apiVersion}/toppings`, {
      apiVersion,
      kind: 'Topping',
      metadata: { name: 'managed-param' },
      spec: { cost: 1 },
    });
    for (const [name, limit] of Object.entries({ two: '2', four: '4', changing: '9' })) {
      await here.add(configMaps(), { metadata: { name, labels: { limit: 'yes' } }, data: { limit } });
    }
    await Promise.all(Object.entries(cases()).map(([name, objects]) => here.install(name, objects)));
    await here.settle('last');
    for (const name of ['named', 'own']) await here.untilBoth(here.order(name), 201);
  });

  async function expectDenied(name, request, why, code = 422) {
    const replies = await Promise.all([here.session.ours.send(request), here.session.twin.send(request)]);
    expect(replies[0].body).to.deep.equal(replies[1].body);
    expect(replies[0].code).to.equal(code);
    expect(replies[0].body.message).to.equal(
      `pizzas.${GROUP} "lunch" is forbidden: ${source(name)} denied request: ${why}`,
    );
  }

  async function expectAdmitted(request, warnings = []) {
    for (const side of [here.session.ours, here.session.twin]) {
      const reply = await side.send(request);
      expect(reply.code, reply.body.message).to.be.within(200, 201);
      expect(reply.warnings).to.deep.equal(warnings);
    }
  }

  const DENIED = [
    ['a false validation, quoting it', 'plain', THREE, `failed expression: ${AT_MOST_TWO}`],
    ['with the code of the given reason', 'reason', {}, 'no', 403],
    ['with the fixed message if messageExpression fails', 'bad-message', {}, 'no'],
    ['on an error, by default', 'fail', {}, MISSING],
    [
      'on an error in an audit annotation',
      'annotation',
      {},
      "expression 'string(object.missing)' resulted in error: no such key: missing",
    ],
    ['with a message made from variables', 'variables', THREE, '3 portions'],
    ['when the match conditions hold', 'conditions', THREE, 'no'],
    [
      'by the namespace object',
      'namespace',
      {},
      'failed expression: namespaceObject.metadata.name != request.namespace',
    ],
    ['a name that is not excluded', 'excludes', {}, 'no'],
    ['what the binding selects', 'narrowed', { metadata: { labels: { hot: 'yes' } } }, 'no'],
    ['by an equivalent version', 'equivalent', THREE, 'one salami'],
    ['by a named param', 'named', { toppings: { salami: 5 } }, 'over ConfigMap four'],
    ['by any of the selected params', 'selected', THREE, 'over ConfigMap two'],
    [
      'when a required param is missing',
      'required',
      {},
      'failed to configure binding: no params found for policy binding with `Deny` parameterNotFoundAction',
    ],
    ["by a custom param's managedFields", 'custom-fields', {}, 'managed'],
    ["by a param of the server's own kind", 'own', { toppings: { tomato: 1 } }, 'banned'],
  ];
  for (const [title, name, order, why, code] of DENIED) {
    it(`denies ${title}`, () => expectDenied(name, here.order(name, order), why, code));
  }

  const ADMITTED = [
    ['a true validation', 'plain'],
    ['on an error, if failures are ignored', 'ignore'],
    ['despite a failing variable that nothing reads', 'variables'],
    ['when a match condition is false', 'conditions'],
    ['an excluded name', 'excludes', { metadata: { name: 'spared' } }],
    ['what the binding does not select', 'narrowed'],
    ["what is valid in the policy's version", 'equivalent'],
    ['another version, if the match must be exact', 'exact'],
    ['what the named param allows', 'named', THREE],
    ['what all selected params allow', 'selected'],
    ['when an optional param is missing', 'optional', THREE],
    ["what a param of the server's own kind allows", 'own'],
  ];
  for (const [title, name, order] of ADMITTED) it(`admits ${title}`, () => expectAdmitted(here.order(name, order)));

  it('admits with a warning under Warn', () =>
    expectAdmitted(here.order('warn'), [`299 - "Validation failed for ${source('warn')}: no"`]));

  it('shows the fields of the namespace, the request and a built-in param', () =>
    expectAdmitted(
      here.order('fields'),
      [
        'metadata spec status',
        'creationTimestamp labels name resourceVersion uid',
        'dryRun kind name namespace object oldObject operation options requestKind requestResource resource uid userInfo',
        'creationTimestamp labels name namespace resourceVersion uid',
        'empty',
      ].map((text) => `299 - "Validation failed for ${source('fields')}: ${text}"`),
    ));

  it("denies a rule that reads the user's UID, with the cure, even if failures are ignored", async () => {
    const request = {
      ...here.order('uid'),
      headers: { 'impersonate-user': 'ann', 'impersonate-group': 'system:masters', 'impersonate-uid': 'u-1' },
    };
    expect((await here.session.twin.send(request)).body.message).to.match(/denied request: u-1$/);
    const { code, body } = await here.session.ours.send(request);
    expect(code).to.equal(422);
    expect(body.message).to.include(UID_FLAG);
  });

  it('admits in a namespace that the policy does not select', () =>
    expectAdmitted({ ...here.order('reason'), path: `${pizzasIn('default')}?dryRun=All` }));

  it('shows the old object to an update and a delete', async () => {
    await expectAdmitted({ ...here.order('changes'), path: pizzasIn(here.namespace) });
    const path = `${pizzasIn(here.namespace)}/lunch`;
    const patch = (body) => ({ method: 'PATCH', type: 'application/merge-patch+json', path, body });
    await expectAdmitted(patch({ metadata: { annotations: { note: 'fine' } } }));
    await expectDenied('changes', patch({ spec: pizza('lunch', { tomato: 1 }).spec }), 'frozen');
    await expectDenied('changes', { method: 'DELETE', path }, 'frozen');
  });

  it('denies a param kind that the cluster does not have', async () => {
    const { body } = await here.session.ours.send(here.order('unknown-kind'));
    expect(body).to.deep.equal((await here.session.twin.send(here.order('unknown-kind'))).body);
    expect(body.message).to.include("failed to find resource referenced by paramKind: '/v1, Kind=Nothing'");
  });

  it('follows a change to a param', async () => {
    const headers = { 'content-type': 'application/merge-patch+json' };
    await plane.client.requestOk(`${configMaps()}/changing`, {
      method: 'PATCH',
      headers,
      body: { data: { limit: '0' } },
    });
    await here.untilBoth(here.order('selected'), 422);
  });

  for (const side of ['ours', 'twin']) {
    it(`gives the table of expressions its outcomes (${side})`, async () => {
      const { path, body } = here.order('table', { metadata: SUBJECT.metadata });
      const { warnings } = await here.session[side].send({ path, body: { ...body, spec: SUBJECT.spec } });
      const text = warnings.join('\n').replace(/\\(.)/g, '$1');
      const outcomeOf = (expression, index) =>
        text.includes(`'${expression}' resulted in error`) ? 'error' : !text.includes(`row ${index}.`);
      expect(text).not.to.include('compilation');
      expect(EXPRESSIONS.map(([expression], index) => [expression, outcomeOf(expression, index)])).to.deep.equal(
        EXPRESSIONS,
      );
    });
  }

  it('denies, and logs the cure, when RBAC hides the param kind from the server', async () => {
    await here.install('hidden', {
      policy: {
        failurePolicy: 'Ignore',
        paramKind: { apiVersion: 'v1', kind: 'LimitRange' },
        validations: [{ expression: 'true' }],
      },
      binding: paramRef({ name: 'any', namespace: here.namespace }, 'Allow'),
    });
    const [create, role] = [`kubectl -n ${here.namespace} create`, 'pizza-apiserver:limitranges:any:list-watch'];
    const cure =
      `${create} role ${role} --verb=list,watch --resource=limitranges --resource-name=any && ` +
      `${create} rolebinding ${role} --role=${role} --serviceaccount=pizza-apiserver:server`;
    await eventually(async () => {
      const { body } = await here.session.ours.send(here.order('hidden', { metadata: { name: 'dinner' } }));
      expect(body.message).to.include(`this server may not read its params; an admin can run: ${cure}`);
      expect(server.process.log()).to.include(cure);
    });
    for (const command of cure.split(' && ')) await plane.kubectlOk(command.split(' ').slice(1));
    await here.untilBoth(here.order('hidden', { metadata: { name: 'dinner' } }), 201);
  });
});
