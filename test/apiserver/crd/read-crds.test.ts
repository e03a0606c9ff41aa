import { expect } from 'chai';
import { dump } from 'js-yaml';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { readCrds } from '../../../src/apiserver/crd/read-crds.js';
import { silentLogger } from '../../../src/machinery/logger.js';
import { useScratchDirs } from '../../e2e/support/scratch.js';
import { kites, object, text, version } from '../../fixtures/crds/kites.js';

const reels = (names = {}) => kites({ names: { kind: 'Reel', plural: 'reels', ...names } });
const [KITES, REELS] = [dump(kites()), dump(reels())];
const json = (value) => JSON.stringify(value, null, '\t');

describe('reading CRDs', () => {
  const scratch = useScratchDirs();
  function folderOf(files) {
    const folder = scratch();
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content as string);
    }
    return folder;
  }
  async function failure(files) {
    const folder = folderOf(files);
    const { message } = await readCrds([folder]).then(
      () => expect.fail('it was accepted'),
      (error) => error,
    );
    return message.replaceAll(`${folder}/`, '').replaceAll(folder, 'FOLDER');
  }
  async function logOf(files) {
    const lines = [];
    const keep = ({ file: _, ...fields }, message) => void lines.push({ ...fields, message });
    await readCrds([folderOf(files)], { ...silentLogger, info: keep, warn: keep });
    return lines.slice(0, -1);
  }

  let both;
  before(async () => (both = await readCrds([kites(), reels()])));

  it('fills in the defaults', () => {
    expect(both[0].spec).to.deep.include({
      names: { kind: 'Kite', listKind: 'KiteList', plural: 'kites', singular: 'kite' },
      conversion: { strategy: 'None' },
    });
  });

  it('refuses JSON that is nested too deeply, before the stack overflows', async () => {
    const deep = `${'{"not":'.repeat(5000)}{}${'}'.repeat(5000)}`;
    expect(await failure({ 'a.json': JSON.stringify(kites()).replace('{"type":"string"}', deep) })).to.equal(
      'a.json: the data is nested more than 256 levels deep',
    );
  });

  const fromCluster = (crd) => ({
    ...crd,
    metadata: { ...crd.metadata, uid: 'a', resourceVersion: '7', managedFields: [{ manager: 'b', fieldsV1: {} }] },
    status: { acceptedNames: crd.spec.names, storedVersions: ['v1'], conditions: null },
  });
  const untyped = ({ metadata, spec }) => ({ metadata, spec });
  const packed = gzipSync(KITES);
  const sameSchema = reels();
  sameSchema.spec.versions = kites().spec.versions;

  for (const [form, files] of Object.entries({
    'several documents, with comments and empty ones': {
      'a.yaml': `# All\n---\n${REELS}---\n# None\n---\n${KITES}...\n`,
    },
    'nested folders, among other files': {
      'a/b/c.YML': KITES,
      'd.json': json(reels()),
      'README.md': '{',
      '.git/e.json': '{',
    },
    'a byte order mark and CRLF': {
      'a.yaml': `\ufeff${KITES}`.replaceAll('\n', '\r\n'),
      'b.json': `\ufeff${json(reels())}`,
    },
    'the output of kubectl get': {
      'a.yaml': dump({ apiVersion: 'v1', kind: 'List', items: [kites(), reels()].map(fromCluster) }),
    },
    "kube-apiserver's own list": {
      'a.json': json({
        apiVersion: kites().apiVersion,
        kind: 'CustomResourceDefinitionList',
        items: [kites(), reels()].map(untyped),
      }),
    },
    'one JSON object after another': { 'a.json': `${json(kites())}\n${json(reels())}\n` },
    'JSON with a comment': { 'a.json': `${json([kites(), reels()])}\n# Both` },
    anchors: {
      'a.yaml': dump({
        kind: 'List',
        items: [{ ...kites(), spec: { ...kites().spec, versions: sameSchema.spec.versions } }, sameSchema],
      }),
    },
    gzip: { 'a.yaml.gz': packed, 'b.json.gz': gzipSync(json(reels())) },
    'a file in parts': {
      ...Object.fromEntries(
        Array.from({ length: 12 }, (_, n) => [`a.yaml.part${n}`, KITES.slice(n * 50, n * 50 + 50)]),
      ),
      'b.yaml': REELS,
    },
    'one CRD twice': { 'a.yaml': KITES, 'b.json': json(fromCluster(kites())), 'c.yaml': REELS },
  })) {
    it(`takes ${form}`, async () => expect(await readCrds([folderOf(files)])).to.deep.equal(both));
  }

  it('takes files of any name, and URLs', async () => {
    const folder = folderOf({ kites: KITES, 'reels.txt': REELS });
    expect(await readCrds([join(folder, 'kites'), pathToFileURL(join(folder, 'reels.txt'))])).to.deep.equal(both);
  });

  it('sees only the current files of a ConfigMap volume, and survives a loop of links', async () => {
    const folder = folderOf({
      '..old/a.yaml': dump(kites({ scope: 'Cluster' })),
      '..new/a.yaml': KITES,
      '..new/b/c.yaml': REELS,
    });
    const links = { '..data': '..new', 'a.yaml': '..data/a.yaml', b: '..data/b', loop: '.', broken: 'none' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(folder, name));
    expect(await readCrds([folder])).to.deep.equal(both);
  });

  it('takes a file with more values than a request may have', async () => {
    const padding = `kind: Other\nvalues:\n${'- a\n'.repeat(510_000)}`;
    expect(await readCrds([folderOf({ 'a.yaml': [KITES, REELS, padding].join('---\n') })])).to.deep.equal(both);
  });

  it('leaves a parsed document as it is', async () => {
    const crd = kites({ odd: true });
    await readCrds([crd]);
    expect(crd).to.deep.equal(kites({ odd: true }));
  });

  it('logs what it passes over and what it ignores', async () => {
    const crd = kites({ versions: [version('v1', { spec: object({ a: text() }, { requierd: ['a'] }) })] });
    const policy = dump({ kind: 'ValidatingAdmissionPolicy', metadata: { name: 'safe' } });
    expect(await logOf({ 'a.yaml': `${policy}---\n${dump(crd)}kind: CustomResourceDefinition` })).to.deep.equal([
      { problem: 'line 30: key "kind" already set in map', message: 'ignoring a part of a file of CRDs' },
      { kind: 'ValidatingAdmissionPolicy', name: 'safe', message: 'passing over a document that is not a CRD' },
      {
        crd: 'kites.sky.example.com',
        problem: 'unknown field "spec.versions[0].schema.openAPIV3Schema.properties.spec.requierd"',
        message: 'ignoring a part of a CRD',
      },
    ]);
  });

  const TITLE = 'CustomResourceDefinition "kites.sky.example.com"';
  for (const [fault, files, message] of [
    ['no CRD', { 'kustomization.yaml': 'resources: []' }, 'there is no CustomResourceDefinition in FOLDER'],
    [
      'an invalid CRD, with the file, the path and the cause',
      { 'a/b.yaml': dump(kites({ versions: [version('v1', { spec: { type: 'array' } })] })) },
      'a/b.yaml: CustomResourceDefinition.apiextensions.k8s.io "kites.sky.example.com" is invalid: ' +
        'spec.versions[0].schema.openAPIV3Schema.properties[spec].items: Required value: must be specified',
    ],
    [
      'a value of the wrong type',
      { 'a.yaml': KITES.replace('served: true', 'served: "true"') },
      `a.yaml: ${TITLE}: spec.versions[0].served: must be true or false, and is "true"`,
    ],
    [
      'a v1beta1 CRD',
      { 'a.yaml': KITES.replace('k8s.io/v1', 'k8s.io/v1beta1') },
      `a.yaml: ${TITLE} has apiVersion "apiextensions.k8s.io/v1beta1"; like`,
    ],
    [
      'a Helm template',
      { 'a.yaml': `{{- if .Values.crds }}\n${KITES}{{- end }}\n` },
      'a.yaml: it looks like a Helm template, so give the output of "helm template"',
    ],
    [
      "one of kustomize's patches",
      { 'a.yaml': dump({ ...kites(), spec: { conversion: {} } }) },
      'if it is a patch, give the output of "kubectl kustomize"',
    ],
    ['broken YAML', { 'a.yaml': `${KITES}  - [` }, 'a.yaml: invalid YAML: line'],
    ['UTF-16', { 'a.yaml': Buffer.from(`\ufeff${KITES}`, 'utf16le') }, 'a.yaml: it is not UTF-8 text'],
    ['a gzip file that is cut short', { 'a.yaml.gz': packed.subarray(0, 50) }, 'a.yaml.gz: unexpected end of file'],
    ['a file that lacks a part', { 'a.json.part0': '{', 'a.json.part2': '}' }, 'a.json.part1 is missing'],
    [
      'two different CRDs of one name',
      { 'a.yaml': KITES, 'b.yaml': dump(kites({ scope: 'Cluster' })) },
      `b.yaml: ${TITLE} differs from the one of that name in a.yaml`,
    ],
    [
      "a short name that is another CRD's singular",
      { 'a.yaml': KITES, 'b.yaml': dump(reels({ shortNames: ['kite'] })) },
      'b.yaml: CustomResourceDefinition "reels.sky.example.com": spec.names.shortNames: "kite" is already in use by "kites.sky.example.com" in a.yaml',
    ],
    [
      "a kind that is another CRD's list",
      { 'a.yaml': KITES, 'b.yaml': dump(reels({ kind: 'KiteList' })) },
      'spec.names.kind: "KiteList" is already in use',
    ],
  ]) {
    it(`refuses ${fault}`, async () => expect(await failure(files)).to.contain(message));
  }

  it('lets groups use the same names', async () => {
    expect(await readCrds([kites(), kites({ group: 'sea.example.com' })])).to.have.length(2);
  });

  it('names a path that does not exist', async () => {
    const path = join(scratch(), 'none');
    expect(await readCrds([path]).catch(({ message }) => message)).to.contain(`cannot read CRDs from ${path}: ENOENT`);
  });
});
