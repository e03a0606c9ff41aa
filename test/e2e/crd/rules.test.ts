import { expect } from 'chai';
import { checkRules, compileRules } from '../../../src/cel/index.js';
import { customNode } from '../../../src/machinery/scheme/custom-schema.js';
import { eventually, plane, useControlPlane } from '../support/index.js';
import { CASES, REFUSED } from './rule-cases.js';
import { randomRules } from './random-rules.js';

const SEED = Number(process.env.RULES_SEED ?? 1);
const ROUNDS = Number(process.env.RULES_ROUNDS ?? 1);
const GROUP = 'rules.example.com';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const PATH = 'spec.validation.openAPIV3Schema';
const RULES = 'x-kubernetes-validations';

const nodeOf = (schema) => customNode(schema, { isResource: true });
const rootOf = (properties) => ({ type: 'object', properties });
const numbered = (items) => Object.fromEntries(items.map((item, index) => [`f${index}`, item]));

const definitionOf = (plural, openAPIV3Schema) => ({
  metadata: { name: `${plural}.${GROUP}` },
  spec: {
    group: GROUP,
    scope: 'Cluster',
    names: { kind: plural.toUpperCase(), plural },
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
  },
});

async function causesOf(path, request) {
  const { status, body } = await plane.client.request(`${path}?dryRun=All`, request);
  expect(status, body.message).to.be.oneOf([200, 201, 422]);
  return body.details?.causes ?? [];
}

/** Fails with the lines that only one side has, each with what `explain` says of it. */
function expectSame(ours, theirs, explain) {
  const only = (side, lines, others) =>
    lines.filter((line) => !others.includes(line)).map((line) => `${side}: ${line}\n    ${explain(line)}`);
  const differences = [...only('ours', ours, theirs), ...only('theirs', theirs, ours)];
  expect(differences.length, differences.join('\n')).to.equal(0);
}

/** Kubernetes quotes a whole rule where we quote its expression, and the two checkers may list other problems after the first. */
const refusalLine = ({ field, reason, message }) =>
  `${field} ${reason} ${/(?:compilation|instantiation) failed|must evaluate to a \w+|^Internal error/.exec(message) ?? message}`;

async function expectSameRefusals(schema, explain = (_line) => '') {
  const ours = checkRules(nodeOf(schema), PATH);
  const broken = ours.filter(({ message }) => /failed:|must evaluate/.test(message)).map(({ field }) => field);
  // Of the rules that cost the same, Kubernetes names any. And it says of a broken rule that it does not use oldSelf.
  const isNoise = ({ field, message }) =>
    message.includes('contributed') || (field.endsWith('OldSelf') && broken.includes(field.replace(/\w+$/, 'rule')));
  const lines = (causes) => causes.filter((cause) => !isNoise(cause)).map(refusalLine);
  const theirs = await causesOf(CRDS, { body: definitionOf('samples', schema) });
  expectSame(lines(ours), lines(theirs), (line) => {
    const messages = [...ours, ...theirs]
      .filter(({ field }) => line.startsWith(`${field} `))
      .map(({ message }) => message);
    return [explain(line), ...messages].join('\n    ');
  });
  return ours;
}

/** The errors of the language that have Kubernetes' very words. */
const COMMON_ERROR = /: '?(no such (key|overload)|index out of|invalid data|(division|modulus) by zero|Invalid byte)/;
const failureLine = ({ field, reason, message }) =>
  `${field} ${reason} ${COMMON_ERROR.test(message) ? message : message.replace(/(?<=": ).* evaluating rule:/s, 'error in')}`;

/** Stores the objects before there are rules, and then compares what each change of them is told. */
async function expectSameFailures(plural, properties, histories, explain = (_line) => '') {
  const schema = { ...rootOf(properties), [RULES]: [{ rule: "self.metadata.name != 'probe'" }] };
  const bare = JSON.parse(JSON.stringify(schema, (key, value) => (key === RULES ? undefined : value)));
  const [crd, objects] = [`${CRDS}/${plural}.${GROUP}`, `/apis/${GROUP}/v1/${plural}`];
  const whole = (name, content) => ({
    apiVersion: `${GROUP}/v1`,
    kind: plural.toUpperCase(),
    metadata: { name },
    ...content,
  });
  const validate = compileRules(nodeOf(schema));
  const counts = { errors: 0, warnings: 0 };
  const compare = async (path, method, object, old?) => {
    const { errors, warnings } = await validate(object, old);
    const theirs = await causesOf(path, { method, body: object });
    const context = (line) =>
      `${explain(line)}\n    ${JSON.stringify([object, old].map((each) => each?.[/^\w+/.exec(line)[0]]))}`;
    expectSame(errors.map(failureLine), theirs.map(failureLine), context);
    counts.errors += errors.length;
    counts.warnings += warnings.length;
  };

  await plane.client.requestOk(CRDS, { body: definitionOf(plural, bare) });
  try {
    const stored = [];
    for (const [index, [first]] of histories.entries()) {
      stored.push(await eventually(() => plane.client.requestOk(objects, { body: whole(`o${index}`, first) })));
    }
    await eventually(async () => {
      const { metadata } = await plane.client.requestOk(crd);
      await plane.client.requestOk(crd, { method: 'PUT', body: { ...definitionOf(plural, schema), metadata } });
    });
    await eventually(async () => expect(await causesOf(objects, { body: whole('probe', {}) })).to.not.be.empty);
    for (const [index, [first, ...changes]] of histories.entries()) {
      const old = stored[index];
      await compare(objects, 'POST', whole('new', first));
      for (const change of [first, ...changes]) {
        await compare(`${objects}/o${index}`, 'PUT', { ...whole('', change), metadata: old.metadata }, old);
      }
    }
  } finally {
    await plane.client.requestOk(crd, { method: 'DELETE' });
  }
  return counts;
}

describe(`a schema's rules beside kube-apiserver's, with RULES_SEED=${SEED} RULES_ROUNDS=${ROUNDS}`, function () {
  this.timeout(120_000 * ROUNDS);
  useControlPlane();

  for (const [name, schema] of Object.entries(REFUSED)) {
    it(`refuses a CRD with ${name}`, async () => expect(await expectSameRefusals(schema)).to.not.be.empty);
  }

  it('treats the corners of values as Kubernetes does', async () => {
    const cases = Object.values(CASES);
    const histories = cases.flatMap(({ histories }, index) =>
      histories.map((states) => states.map((state) => ({ [`f${index}`]: state }))),
    );
    const explain = (line) => Object.keys(CASES)[Number(/\d+/.exec(line))];
    const { errors } = await expectSameFailures(
      'corners',
      numbered(cases.map(({ schema }) => schema)),
      histories,
      explain,
    );
    expect(errors).to.be.above(cases.length);
  });

  it('refuses the same random rules, and estimates the same costs', async () => {
    const { object, rule } = randomRules(SEED);
    for (let round = 0; round < ROUNDS; round++) {
      const fields = Array.from({ length: 300 }, () => {
        const node = object(2);
        return revealingCost({ ...node, [RULES]: [rule(node, { slips: 0.03 })] });
      });
      const explain = (line) => JSON.stringify(fields[Number(/\[f(\d+)/.exec(line)?.[1])]?.additionalProperties);
      const errors = await expectSameRefusals(rootOf(numbered(fields)), explain);
      expect(errors.filter(({ message }) => /factor of 1\.\d{6}x/.test(message))).to.have.length.above(100);
      expect(errors.filter(({ message }) => message.includes('compilation failed'))).to.have.length.above(10);
    }
  });

  it('finds the same failures in random objects and updates', async () => {
    const { object, rule, value } = randomRules(SEED);
    /** Only rules that are accepted, and cheap enough that all of them together are too. */
    const withRules = (node, mayLookBack = true) => {
      const isCheap = (each) =>
        checkRules(nodeOf(rootOf({ f: mapOf({ ...node, [RULES]: [each] }, 20_000) })), '').length === 0;
      const fields = Object.entries(node.properties ?? {}).map(([key, field]) => [key, withRules(field, mayLookBack)]);
      return {
        ...node,
        [RULES]: [rule(node, { mayLookBack }), rule(node, { mayLookBack })].filter(isCheap),
        ...(node.properties && { properties: Object.fromEntries(fields) }),
        ...(node.maxItems && { items: withRules(node.items, mayLookBack && node['x-kubernetes-list-type'] === 'map') }),
        ...(node.maxProperties && { additionalProperties: withRules(node.additionalProperties, mayLookBack) }),
      };
    };
    for (let round = 0; round < ROUNDS; round++) {
      const fields = numbered(Array.from({ length: 12 }, () => withRules(object(1))));
      const root = { properties: fields, required: Object.keys(fields) };
      const histories = Array.from({ length: 5 }, () => value(root)).map((first) => [
        first,
        ...Array.from({ length: 3 }, () => value(root, first)),
      ]);
      const explain = (line) => JSON.stringify(fields[/^\w+/.exec(line)[0]]);
      const { errors, warnings } = await expectSameFailures(`random${round}s`, fields, histories, explain);
      expect(Math.min(errors, warnings)).to.be.above(100);
    }
  });
});

const mapOf = (additionalProperties, maxProperties) => ({ type: 'object', additionalProperties, maxProperties });

/** Repeats the schema until its rule costs just too much. Only then does a refusal give the cost exactly. */
function revealingCost(schema) {
  for (let count = 1e7; count > 1; count = Math.ceil(count / 100)) {
    const errors = checkRules(nodeOf(mapOf(schema, count)), '');
    const factor = errors
      .map(({ message }) => /^Forbidden: estimated rule cost.* of (.+?)x/.exec(message)?.[1])
      .find(Boolean);
    if (factor !== 'more than 100') return mapOf(schema, factor ? Math.ceil((1.2 * count) / Number(factor)) : count);
  }
  return mapOf(schema, 1);
}
