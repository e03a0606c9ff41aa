import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { ALIAS_BOMB } from '../machinery/codec/yaml-cases.js';
import { plane } from './support/index.js';
import { GROUP, useRestaurant } from './support/restaurant.js';
import { useScratchDirs } from './support/scratch.js';

const NOTE = 'Grüße, пицца, ピザ, بيتزا 🍕';
const CLEAN = `apiVersion: ${GROUP}/v1beta1
kind: Pizza
metadata:
  name: lunch
  labels:
    constructor: tomato
  annotations:
    note: ${NOTE}
spec:
  toppings:
  - name: tomato
    quantity: 2
  - name: salami
    quantity: 2
`;
const EXPECTED = {
  labels: { constructor: 'tomato' },
  annotations: { note: NOTE },
  spec: {
    toppings: [
      { name: 'tomato', quantity: 2 },
      { name: 'salami', quantity: 2 },
    ],
  },
};

const FILES = {
  'nothing unusual': CLEAN,
  'a byte order mark': `\ufeff${CLEAN}`,
  'UTF-16 and CRLF': Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le'),
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  comments: `# Lunch\n\n${CLEAN.replaceAll('\n', ' # note\n')}# The end`,
  'anchors and a merge key': CLEAN.replace(': tomato', ': &red tomato')
    .replace('- name: tomato', '- &double\n    name: *red')
    .replace('- name: salami\n    quantity: 2', '- <<: *double\n    name: salami'),
  '--- before and after': `---\n${CLEAN}---\n`,
  'empty blocks': `${CLEAN.replace('  labels:', '  finalizers:\n  labels:')}status:\n`,
  'creationTimestamp: null': `${CLEAN.replace('  labels:', '  creationTimestamp: null\n  labels:')}status: {}\n`,
  'a bracket closed on a line of its own': CLEAN.replace(
    /toppings:.*/s,
    'toppings: [\n    {name: tomato, quantity: 2},\n    {name: salami, quantity: 2},\n  ]\n',
  ),
};

describe('an ordinary file', () => {
  const here = useRestaurant();
  const scratchDir = useScratchDirs();
  const headers = { 'content-type': 'application/yaml' };
  const post = (body) => plane.client.request(`${here.pizzas}?fieldValidation=Strict`, { body, headers });

  async function apply(content, ...flags) {
    const file = join(scratchDir(), 'lunch.yaml');
    await writeFile(file, content);
    await here.kubectl(['apply', '-f', file, ...flags]);
  }

  async function stored() {
    const { metadata, spec } = await here.get('lunch');
    delete metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'];
    return { labels: metadata.labels, annotations: metadata.annotations, spec };
  }

  for (const [name, content] of Object.entries(FILES)) {
    it(`with ${name} gives the clean object through kubectl apply`, async () => {
      await apply(content);
      expect(await stored()).to.deep.equal(EXPECTED);
    });

    it(`with ${name} gives the clean object when it is posted as it is`, async () => {
      const reply = await post(content);
      expect(reply.status, reply.text).to.equal(201);
      expect(await stored()).to.deep.equal(EXPECTED);
    });
  }

  it('can be exported with -o yaml and applied again', async () => {
    await apply(CLEAN);
    await apply(await here.kubectl(['get', 'pizza', 'lunch', '-o', 'yaml']));
    expect(await stored()).to.deep.equal(EXPECTED);
  });

  it('can be fetched as YAML and put back, which changes nothing', async () => {
    const { body: created } = await post(CLEAN);
    const path = `${here.pizzas}/lunch`;
    const { text } = await plane.client.request(path, { headers: { accept: 'application/yaml' } });
    expect(text).to.include('\nkind: Pizza\n');
    expect(await plane.client.requestOk(path, { method: 'PUT', body: text, headers })).to.deep.equal(created);
  });

  const refusals = {
    'two objects': [`${CLEAN}---\n${CLEAN}`, 400, 'the body holds 2 YAML documents'],
    'Latin-1': [Buffer.from(CLEAN.replace(NOTE, 'Grüße'), 'latin1'), 400, 'save the file as UTF-8'],
    'a tab for indentation': [CLEAN.replace('  labels', '\tlabels'), 400, 'line 5: tab characters'],
    'yes for a label': [CLEAN.replace(': tomato', ': yes'), 400, 'metadata.labels.constructor must be string'],
    'a repeated key': [`${CLEAN}kind: Pizza\n`, 400, 'line 15: key "kind" already set in map'],
    'over 3 MiB': [`${CLEAN}#${'x'.repeat(3 << 20)}`, 413, 'limit is 3145728'],
    'deep nesting': [`${CLEAN}x: ${'['.repeat(100_000)}`, 400, 'nested more than 256 levels deep'],
    'runaway aliases': [CLEAN + ALIAS_BOMB, 400, 'aliases expand to more than 3145728 bytes'],
  };
  for (const [name, [content, code, cause]] of Object.entries(refusals)) {
    it(`with ${name} gets ${code} and the cause, and stores nothing`, async () => {
      const { status, body } = await post(content);
      expect(body.message).to.include(cause);
      expect(status).to.equal(code);
      expect(await here.names()).to.deep.equal([]);
    });
  }

  for (const parameter of ['labelSelector', 'fieldSelector']) {
    it(`cannot be looked for with a ${parameter} of over 64 KiB`, async () => {
      const { status, body } = await plane.client.request(`${here.pizzas}?${parameter}=${'a'.repeat(65_537)}`);
      expect(body.message).to.include('a selector may have at most 65536 characters');
      expect(status).to.equal(400);
    });
  }
});
