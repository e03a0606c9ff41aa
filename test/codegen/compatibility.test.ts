import { expect } from 'chai';
import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { schemaBreaks } from '../../src/codegen/compatibility/schema-breaks.js';
import { generateApi } from '../../src/codegen/generate.js';
import { write } from '../../src/codegen/output.js';
import { runGenerator } from '../../src/codegen/run.js';
import { branchesOf } from '../../src/machinery/scheme/union.js';
import { client, hubTypes, runtime, types, useScratchApis, writeFiles } from './scratch-api.js';

const TEXT = { type: 'string' };
const NUMBER = { type: 'number' };
const object = (properties, more) => ({ type: 'object', properties, ...more });
const listOf = (items, more) => ({ type: 'array', items, ...more });
const rules = (...texts) => ({ 'x-kubernetes-validations': texts.map((rule) => ({ rule })) });
const byKeys = (...keys) => ({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
const FREE = { 'x-kubernetes-preserve-unknown-fields': true };

/** Each member lists its fields, the optional ones with a `?`. */
function union(byChoice) {
  const members = Object.entries(byChoice).map(([choice, fields]) => ({
    choices: [choice],
    fields: ['type', ...fields.map((name) => name.replace('?', ''))],
    required: ['type', ...fields.filter((name) => !name.endsWith('?'))],
  }));
  const properties = { type: { ...TEXT, enum: Object.keys(byChoice) }, a: TEXT, b: TEXT };
  return object(properties, { oneOf: branchesOf({ discriminator: 'type', members }, Object.keys(properties)) });
}

describe('the breaking changes of a schema', () => {
  const changesOf = (before, after) =>
    Array.from(schemaBreaks(before, after), ({ path, change }) => [...path, change.split(', which')[0]].join(' '));

  // Each is safe from the second schema to the first.
  const narrowings = {
    'a is new, and required': [object({}, FREE), object({ a: TEXT }, { ...FREE, required: ['a'] })],
    'a has become required': [object({ a: TEXT }), object({ a: TEXT }, { required: ['a'] })],
    'a is gone, so the next write of a stored object drops it': [object({ a: TEXT }), object({})],
    'was an Int64, and is an Int32': [
      { type: 'integer', format: 'int64' },
      { type: 'integer', format: 'int32' },
    ],
    'has a new minimum': [NUMBER, { ...NUMBER, minimum: -1 }],
    'has another maximum': [
      { ...NUMBER, maximum: 2 },
      { ...NUMBER, maximum: 1 },
    ],
    'has a new exclusiveMinimum': [
      { ...NUMBER, minimum: 0 },
      { ...NUMBER, minimum: 0, exclusiveMinimum: true },
    ],
    'has a new minLength': [TEXT, { ...TEXT, minLength: 1 }],
    'has a new pattern': [TEXT, { ...TEXT, pattern: '^a' }],
    'has a new format': [TEXT, { ...TEXT, format: 'uri' }],
    'has become an enum': [TEXT, { ...TEXT, enum: ['On'] }],
    'no longer takes "Off"': [
      { ...TEXT, enum: ['On', 'Off'] },
      { ...TEXT, enum: ['On'] },
    ],
    'no longer keeps unknown fields': [object({}, FREE), object({})],
    'has a new rule, self > 0': [
      { ...NUMBER, ...rules('self < 9') },
      { ...NUMBER, ...rules('self < 9', 'self > 0') },
    ],
    'type no longer takes "B"': [union({ A: ['a'], B: ['b'] }), union({ A: ['a'] })],
    'b is refused where type is A': [union({ A: ['a', 'b?'], B: ['b'] }), union({ A: ['a'], B: ['b'] })],
    'a has become required where type is A': [union({ A: ['a?'], B: ['b'] }), union({ A: ['a'], B: ['b'] })],
    'no longer defaults to 1': [{ ...NUMBER, default: 1 }, NUMBER],
    'a b has a new maxItems': [
      object({ a: listOf(object({ b: listOf(TEXT) })) }),
      object({ a: listOf(object({ b: listOf(TEXT, { maxItems: 3 }) })) }),
    ],
    'a has a new maxLength': [
      object({ a: { type: 'object', additionalProperties: TEXT } }),
      object({ a: { type: 'object', additionalProperties: { ...TEXT, maxLength: 3 } } }),
    ],
  };
  for (const [change, [wide, narrow]] of Object.entries(narrowings)) {
    it(`finds "${change}", and lets the way back pass`, () => {
      expect([changesOf(wide, narrow), changesOf(narrow, wide)]).to.deep.equal([[change], []]);
    });
  }

  const others = {
    'another type, and nothing within it': [object({ a: TEXT }), listOf(TEXT), ['was an object, and is a list']],
    'a wider type': [{ type: 'integer' }, NUMBER, ['was an Int64, and is a number']],
    'another default': [{ ...NUMBER, default: 1 }, { ...NUMBER, default: 2 }, ['no longer defaults to 1']],
    'keys for a list': [listOf(TEXT), listOf(TEXT, byKeys('a')), ['was merged as atomic, and is merged as a map by a']],
    'the same keys in another order': [listOf(TEXT, byKeys('a', 'b')), listOf(TEXT, byKeys('b', 'a')), []],
    'a required field with a default': [object({}), object({ a: { ...TEXT, default: '' } }, { required: ['a'] }), []],
    'a required field in a new object': [object({}), object({ a: object({ b: TEXT }, { required: ['b'] }) }), []],
    'a bound that always held': [TEXT, { ...TEXT, minLength: 0 }, []],
    'a rule with other spacing': [{ ...TEXT, ...rules("self != 'a b'") }, { ...TEXT, ...rules("self!='a b'") }, []],
    'a rule with other spacing in a string': [
      { ...TEXT, ...rules("self != 'a b'") },
      { ...TEXT, ...rules("self != 'ab'") },
      ["has a new rule, self != 'ab'"],
    ],
    'a new description': [TEXT, { ...TEXT, description: 'New.' }, []],
  };
  for (const [name, [before, after, expected]] of Object.entries(others)) {
    it(`judges ${name}`, () => expect(changesOf(before, after)).to.deep.equal(expected));
  }
});

describe('the check for breaking changes', () => {
  const { create } = useScratchApis();
  const lamp = (fields, markers = '') => ({
    'v1/types.ts': hubTypes(
      `/** A lamp.\n${markers} */ export interface Lamp extends HubObject { spec: LampSpec }\nexport interface LampSpec {\n${fields}\n}`,
    ),
  });
  const generate = (folder, options) => generateApi({ folder, runtime, client, ...options });
  function generatedFrom(files) {
    const folder = create(files);
    write(generate(folder));
    return folder;
  }
  function run(mode, folder, options) {
    const lines = [];
    const print = (text) => lines.push(...text.replaceAll(`${relative('.', folder)}/`, '').split('\n'));
    const succeeded = runGenerator({ mode, targets: [() => generate(folder, options)], print });
    return { succeeded, breaks: lines.filter((line) => /^v1|^generated/.test(line)) };
  }
  const PASSED = { succeeded: true, breaks: [] };
  const KEPT = 'generated/crds.before.yaml';

  it('fails however often the files are generated, until the change is made safely', () => {
    const folder = generatedFrom(lamp('a: string'));
    const breaks = ['v1/types.ts:6: v1.Lamp.spec.b is new, and required. Make it optional, or give it a @default'];
    writeFiles(folder, lamp('a: string\nb: string'));
    expect(run('verify', folder)).to.deep.equal({ succeeded: false, breaks });
    expect(run('update', folder)).to.deep.equal({ succeeded: true, breaks });
    expect(run('verify', folder)).to.deep.equal({ succeeded: false, breaks });

    writeFiles(folder, lamp('a: string\nb?: string'));
    expect(run('update', folder)).to.deep.equal(PASSED);
    expect(existsSync(join(folder, KEPT))).to.equal(false);
  });

  it('passes once a break is accepted, and not if the old CRDs are unreadable', () => {
    const folder = generatedFrom(lamp('a: string'));
    writeFiles(folder, lamp('a: number'));
    run('update', folder);
    writeFiles(folder, { [KEPT]: `${readFileSync(join(folder, KEPT), 'utf8')}\n=======\n` });
    expect(run('verify', folder)).to.deep.equal({
      succeeded: false,
      breaks: [`${KEPT}:1: these CRDs cannot be read. Restore the file`],
    });
    expect(run('update', folder, { acceptsBreaking: true })).to.deep.equal(PASSED);
    expect(run('verify', folder)).to.deep.equal(PASSED);
  });

  it('reads CRDs that a checkout has given CRLF and a byte order mark', () => {
    const folder = generatedFrom(lamp('a: string', '@shortNames lp'));
    const crds = readFileSync(join(folder, 'generated/crds.yaml'), 'utf8');
    writeFiles(folder, { 'generated/crds.yaml': `\ufeff${crds.replaceAll('\n', '\r\n')}` });
    writeFiles(folder, lamp('a: string', '@scope Cluster\n@plural lampen'));
    expect(run('update', folder).breaks).to.deep.equal([
      'v1/types.ts:4: Lamp is no longer called lamps, so its stored objects are out of reach. Keep it as it was',
      'v1/types.ts:4: Lamp is no longer Namespaced, so its stored objects are out of reach. Add another kind',
      'v1/types.ts:4: Lamp no longer answers to "kubectl get lp". Keep that name beside the new one',
    ]);
    writeFiles(folder, lamp('a: string', '@shortNames lp'));
    expect(run('update', folder)).to.deep.equal(PASSED);
  });

  it('lets a new field be immutable, but not an old one', () => {
    const folder = generatedFrom(lamp('a?: string'));
    writeFiles(folder, lamp('/** @immutable */ a?: string\n/** @immutable */ b?: string'));
    expect(generate(folder).breaks.map(({ message }) => message.split(', which')[0])).to.deep.equal([
      'v1.Lamp.spec has a new rule, has(self.a) == has(oldSelf.a)',
      'v1.Lamp.spec.a has a new rule, self == oldSelf',
    ]);
  });

  it("passes the Quantity of release 0.1, but not an author's own pattern for one", () => {
    const folder = generatedFrom(lamp('a: Quantity'));
    const crds = readFileSync(join(folder, 'generated/crds.yaml'), 'utf8');
    expect(crds).to.contain('\\d{1,3})?$');
    writeFiles(folder, { 'generated/crds.yaml': crds.replace('{1,3}', '+') });
    expect(generate(folder).breaks).to.deep.equal([]);
    writeFiles(folder, lamp('/** @pattern ^\\d+Gi$ */ a: Quantity'));
    expect(generate(folder).breaks[0].message).to.contain('v1.Lamp.spec.a has a new allOf');
  });

  it('names a field that is no longer selectable', () => {
    const folder = generatedFrom(lamp('/** @selectable */ a: string'));
    writeFiles(folder, lamp('a: string'));
    expect(run('update', folder).breaks).to.deep.equal([
      'v1/types.ts:5: v1.Lamp.spec.a can no longer be selected by. Keep it @selectable',
    ]);
  });

  it('names a kind and a version that are gone', () => {
    const kind = (name, base) => `export interface ${name} extends ${base} { a?: string }\n`;
    const folder = generatedFrom({ 'v1/types.ts': hubTypes(kind('Lamp', 'HubObject') + kind('Fan', 'HubObject')) });
    const next = create({
      'hub/types.ts': hubTypes(kind('Lamp', 'HubObject')),
      'v2/types.ts': types(kind('Lamp', 'VersionedObject')),
      'generated/crds.yaml': readFileSync(join(folder, 'generated/crds.yaml'), 'utf8'),
    });
    expect(generate(next).breaks.map(({ message }) => message.split('. ')[0])).to.deep.equal([
      'Lamp is gone from v1',
      'Fan is gone',
    ]);
  });
});
