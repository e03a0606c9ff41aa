import { expect } from 'chai';
import { Evaluation, subjectOf } from '../../../../src/apiserver/admission/cel/evaluation.js';
import { Expression, findGap } from '../../../../src/apiserver/admission/cel/expression.js';
import { isAllowed, version, write } from './write.js';

async function start({ variables = {}, ...inputs } = {}, context = { isAllowed }) {
  const named = new Map(Object.entries(variables).map(([name, source]) => [name, new Expression(source)]));
  return new Evaluation(await subjectOf(write(), version, context), { ...inputs, variables: named });
}
const valueOf = async (source, ...rest) => (await start(...rest)).valueOf(new Expression(source));
const jsonOf = async (source) => (await start()).jsonOf(new Expression(source));
const CHECK = 'authorizer.path("/").check("get").allowed()';

describe('an evaluation in admission', () => {
  it('reads params as plain JSON, and as null if there are none', async () => {
    expect(await valueOf('params.limit + 1', { params: { limit: 2 } })).to.equal(3n);
    expect(await valueOf('params == null && namespaceObject == null')).to.equal(true);
  });

  it("lets `||` absorb a variable's error", async () => {
    const inputs = { variables: { bad: '1 / 0 == 1' } };
    expect(await valueOf('variables.bad || true', inputs)).to.equal(true);
    expect(await valueOf('variables.bad', inputs)).to.include({
      message: `expression 'variables.bad' resulted in error: composited variable "bad" fails to evaluate: division by zero`,
      isOurs: false,
    });
  });

  for (const source of [
    'variables.gap || true',
    'variables.gap && false',
    '[1, 2].exists(x, x == 2 || variables.gap)',
  ]) {
    it(`lets nothing absorb a gap of ours, in ${source}`, async () => {
      expect(await valueOf(source, { variables: { gap: 'isPrime(7)' } })).to.include({ isOurs: true });
      expect(await valueOf(source, { variables: { gap: 'sign(quantity("1e9999")) > 0' } })).to.include({
        isOurs: true,
      });
    });
  }

  it("takes any look at a UID that the proxy withholds for a gap, and a user's lack of one for an error", async () => {
    const valueFor = async (more, source) => {
      const request = write();
      const subject = await subjectOf({ ...request, user: { ...request.user, ...more } }, version, { isAllowed });
      return new Evaluation(subject).valueOf(new Expression(source));
    };
    for (const source of ['request.userInfo.uid == "" || true', 'has(request.userInfo.uid)', 'request.userInfo.?uid'])
      expect(await valueFor({ isUidUnknown: true }, source)).to.include({ isOurs: true });
    expect(await valueFor({ isUidUnknown: true }, 'request.userInfo.username')).to.equal('admin');
    expect(await valueFor({ uid: 'u1' }, 'request.userInfo.uid')).to.equal('u1');
    expect(await valueFor({}, 'request.userInfo.uid')).to.include({ isOurs: false });
  });

  it('gives each variable a cost limit of its own, and counts it once', async () => {
    const evaluation = await start({ variables: { two: `${CHECK} && ${CHECK}` } });
    const expression = new Expression(`variables.two && ${CHECK}`);
    for (let count = 0; count < 26; count++) expect(await evaluation.valueOf(expression)).to.equal(true);
    expect(await evaluation.valueOf(expression)).to.include({ type: 'out_of_budget', isOurs: false });
  });

  it('refuses a third check in one expression, as Kubernetes does', async () => {
    const error = await valueOf(`${CHECK} && ${CHECK} && ${CHECK}`);
    expect(error).to.include({ type: 'invalid_error', isOurs: false });
    expect(error.message).to.match(/operation cancelled: actual cost limit exceeded$/);
  });

  it('asks the authorizer each question once, with its selectors', async () => {
    const asked = [];
    const context = { isAllowed: async (_user, info) => ({ allowed: asked.push(info) > 0, reason: 'why' }) };
    const check =
      'authorizer.group("g").resource("r").namespace("n").labelSelector("a=b").fieldSelector("!").check("list")';
    expect(await valueOf(`${check}.allowed() ? ${check}.reason() : ""`, {}, context)).to.equal('why');
    expect(asked).to.have.length(1);
    expect(asked[0]).to.deep.include({ verb: 'list', group: 'g', resource: 'r', namespace: 'n', fieldSelector: [] });
    expect(asked[0].labelSelector).to.equal('a=b');
  });

  it('answers any number of policies about one write', async () => {
    const subject = await subjectOf(write(), version, { isAllowed });
    const expression = new Expression(`${CHECK} && authorizer.path(params).check("get").allowed()`);
    for (let count = 0; count < 300; count++) {
      expect(await new Evaluation(subject, { params: `/${count}` }).valueOf(expression)).to.equal(true);
    }
  });

  const PATCHES = [
    [
      'Object{spec: Object.spec{toppings: [Object.spec.toppings{name: "a", quantity: 1}], ?gone: optional.none()}}',
      { spec: { toppings: [{ name: 'a', quantity: 1 }] } },
    ],
    [
      'Object{metadata: {"labels": object.metadata.labels}}',
      { metadata: { labels: { size: 'large', constructor: 'me' } } },
    ],
    ['Object{a: [dyn(1)] + [dyn(Object.any{})]}', { a: [1, {}] }],
    ['[]', []],
    [
      '[JSONPatch{op: "add", path: "/" + jsonpatch.escapeKey("a/~"), value: null}, JSONPatch{op: "move", from: "/a"}]',
      [
        { op: 'add', path: '/a~1~0', value: null },
        { op: 'move', path: '', from: '/a' },
      ],
    ],
    [
      '[JSONPatch{op: "add", path: "/a", from: "", value: [b"a", duration("1m"), 1u, 9007199254740993, Object.x{y: 0.5}]}]',
      [{ op: 'add', path: '/a', value: ['YQ==', '60s', 1, '9007199254740993', { y: 0.5 }] }],
    ],
  ];
  for (const [source, json] of PATCHES) {
    it(`gives ${source} as JSON`, async () => expect(await jsonOf(source)).to.deep.equal({ json }));
  }

  const REFUSED = [
    ['Object{spec: Object.status{}}', /^type mismatch: unexpected type name "Object.status", expected "Object.spec"/],
    ['[JSONPatch{value: Object.a{b: [Object.b{}]}}]', /"Object.b", expected "Object.a.b"/],
    ['Object{a: {1: 2}}', /key is of type int/],
    ['[1]', /^type mismatch/],
    ['[JSONPatch{op: dyn(1)}]', /for JSONPatchType 'op' field$/],
  ];
  for (const [source, message] of REFUSED) {
    it(`has no JSON for ${source}`, async () => {
      const error = await jsonOf(source);
      expect(error.message).to.match(message);
      expect(error.isOurs).to.equal(false);
    });
  }

  it('does not round an integer that JSON here cannot hold', async () => {
    expect(await jsonOf('Object{a: 9007199254740993}')).to.include({ isOurs: true });
  });

  it('says why an expression cannot be compiled', async () => {
    expect(await findGap('Object{a: variables.b}.a == authorizer.requestResource')).to.equal(undefined);
    expect(await findGap('object.isPrime()')).to.equal("unknown method 'isPrime' with 0 arguments");
  });
});
