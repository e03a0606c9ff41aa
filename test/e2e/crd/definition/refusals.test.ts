import { expect } from 'chai';
import fc from 'fast-check';
import { readCrds } from '../../../../src/apiserver/crd/read-crds.js';
import { kites, listOf, object, text, version } from '../../../fixtures/crds/kites.js';
import { plane, useControlPlane } from '../../support/index.js';
import { mutated } from './mutations.js';

const DRY_RUN = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions?dryRun=All';
const ROOT = 'spec.versions[0].schema.openAPIV3Schema';
const SPEC = `${ROOT}.properties[spec]`;
const WEBHOOK = 'spec.conversion.webhook';
const UNREADABLE = 'unreadable';

/** kube-apiserver names the fields of its internal type, which has once whatever all versions share. */
function inV1(field, crd) {
  const path = field
    .replace(/^spec\.validation\./, 'spec.versions[0].schema.')
    .replace(/\.JSONPath$/, '.jsonPath')
    .replace('conversion.webhookClientConfig', 'conversion.webhook.clientConfig')
    .replace('conversion.conversionReviewVersions', 'conversion.webhook.conversionReviewVersions');
  // It mixes these two up.
  if (/service\.name(space)?$/.test(path)) return [path.endsWith('space') ? path.slice(0, -5) : `${path}space`];
  // These repeat what another cause says.
  if (/^(status\.|spec\.version$)/.test(path)) return [];
  if (!/^spec\.(subresources|additionalPrinterColumns|selectableFields)/.test(path)) return [path];
  return crd.spec.versions.map((_, index) => path.replace('spec', `spec.versions[${index}]`));
}

const distinct = (paths) => [...new Set(paths)].sort();

/** Both give the paths that are refused, or UNREADABLE. */
async function theirs(crd) {
  // It hangs up on selectable fields in a schema that is not structural.
  const { status, body, text } = await plane.client.request(DRY_RUN, { body: crd }).catch((error) => {
    expect(error.code).to.equal('ECONNRESET');
    return { status: 500 };
  });
  if (status === 201) return [];
  if (status === 422) return distinct(body.details.causes.flatMap(({ field }) => inV1(field, crd)));
  expect(status, text).to.be.oneOf([400, 500]);
  return UNREADABLE;
}

const ours = (crd) =>
  readCrds([crd]).then(
    () => [],
    ({ cause }) => (cause?.status ? distinct(cause.status.details.causes.map(({ field }) => field)) : UNREADABLE),
  );

const withSpec = (spec, more = {}) => kites({ versions: [version('v1', { spec, ...more })] });
const withRoot = (root, more = {}) => withSpec(undefined, { root, ...more });
const withVersion = (more) => withSpec(undefined, more);
const withWebhook = (clientConfig, conversionReviewVersions = ['v1']) =>
  kites({ conversion: { strategy: 'Webhook', webhook: { clientConfig, conversionReviewVersions } } });
const approved = (value) => {
  const crd = kites({ group: 'sky.k8s.io' });
  return { ...crd, metadata: { ...crd.metadata, annotations: { 'api-approved.kubernetes.io': value } } };
};
const mapList = (key, more = {}) =>
  listOf(object({ key }, more), { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['key'] });
const embedded = (properties, more = {}) => object(properties, { 'x-kubernetes-embedded-resource': true, ...more });
const ruled = (rule, more = {}) => text({ 'x-kubernetes-validations': [{ rule }], ...more });
const selecting = (...paths) => ({ selectableFields: paths.map((jsonPath) => ({ jsonPath })) });
const column = (more) => withVersion({ additionalPrinterColumns: [{ name: 'A', type: 'string', ...more }] });
const INT_OR_STRING = [{ type: 'integer' }, { type: 'string' }];
const APPROVAL = 'metadata.annotations[api-approved.kubernetes.io]';

// prettier-ignore
const CASES = {
  'a name that is not plural.group': [{ ...kites(), metadata: { name: 'kites' } }, ['metadata.name']],
  'a group with no dot': [kites({ group: 'sky' }), ['spec.group']],
  'a list kind that is the kind': [kites({ names: { listKind: 'Kite' } }), ['spec.names.listKind']],
  'a short name in capitals': [kites({ names: { shortNames: ['k', 'KT'] } }), ['spec.names.shortNames[1]']],
  'a scope in small letters': [kites({ scope: 'cluster' }), ['spec.scope']],
  'a protected group with no approval': [kites({ group: 'sky.k8s.io' }), [APPROVAL]],
  'an approval that is no URL': [approved('yes'), [APPROVAL]],
  'an unapproved group that says so': [approved('unapproved, an experiment'), []],
  'a group under x-k8s.io': [kites({ group: 'sky.x-k8s.io' }), []],
  'no version': [kites({ versions: [] }), ['spec.versions']],
  'one version twice': [kites({ versions: [version('v1'), version('v1')] }), ['spec.versions']],
  'a version of any name that is not served': [kites({ versions: [version('next', { served: false })] }), []],
  'a version with no schema': [withVersion({ schema: undefined }), [ROOT]],
  'a warning for a version that is not deprecated': [withVersion({ deprecationWarning: 'Old' }), ['spec.versions[0].deprecationWarning']],
  'preserveUnknownFields': [kites({ preserveUnknownFields: true }), ['spec.preserveUnknownFields']],
  'unknown fields, nulls and zero values': [withSpec(text({ readOnly: true, default: null, nullable: false, enum: [], pattern: '' })), []],
  'the largest integer as a bound': [withSpec({ type: 'integer', maximum: 2 ** 63 }), []],
  'a bound in quotes': [withSpec(text({ maxLength: '3' })), UNREADABLE],
  'a field with no type': [withSpec({}), [`${SPEC}.type`]],
  'a field called __proto__ with no type': [withSpec(object(JSON.parse('{"__proto__":{}}'))), [`${SPEC}.properties[__proto__].type`]],
  'a reference': [withSpec({ $ref: '#/definitions/a' }), [`${SPEC}.$ref`]],
  'uniqueItems': [withSpec(listOf(text(), { uniqueItems: true })), [`${SPEC}.uniqueItems`]],
  'a tuple': [withSpec(listOf([text()])), [`${SPEC}.items`]],
  'a closed object': [withSpec(object({ a: text() }, { additionalProperties: false })), [`${SPEC}.additionalProperties`]],
  'an open object': [withSpec(object({ a: text() }, { additionalProperties: true })), []],
  'a lookahead': [withSpec(text({ pattern: '(?=a)' })), [`${SPEC}.pattern`]],
  'a pattern that only RE2 reads': [withSpec(text({ pattern: '(?i)^[[:alpha:]]\\pL\\z' })), []],
  'a type inside a junctor': [withSpec(text({ oneOf: [text()] })), [`${SPEC}.oneOf[0].type`]],
  'an integer or a string, spelled out': [withSpec({ 'x-kubernetes-int-or-string': true, allOf: [{ anyOf: INT_OR_STRING }] }), []],
  'a junctor at the root about an undeclared field': [withRoot(object({ a: text() }, { not: { properties: { b: {} } } })), [`${ROOT}.properties[b]`]],
  'the same below the root': [withSpec(object({ a: text() }, { not: { properties: { b: {} } } })), []],
  'a junctor at the root beside a status': [withRoot(object({ a: text() }, { not: {} }), { subresources: { status: {} } }), [ROOT]],
  'a schema for labels': [withRoot(object({ metadata: object({ labels: object({}) }) })), [`${ROOT}.properties[metadata]`]],
  'a default name': [withRoot(object({ metadata: object({ name: text({ default: 'a' }) }) })), [`${ROOT}.properties[metadata].properties[name].default`]],
  'an embedded resource with no fields': [withSpec(embedded({})), [`${SPEC}.properties`]],
  'a set of granular objects': [withSpec(listOf(object({}), { 'x-kubernetes-list-type': 'set' })), [`${SPEC}.items.x-kubernetes-map-type`]],
  'a key that may be missing': [withSpec(mapList(text())), [`${SPEC}.items.properties[key].default`]],
  'a key that is an object': [withSpec(mapList(object({}), { required: ['key'] })), [`${SPEC}.items.properties[key].type`]],
  'a default out of bounds': [withSpec(object({ a: text({ maxLength: 1 }) }, { default: { a: 'ab' } })), [`${SPEC}.default.a`]],
  'a default that would be pruned': [withSpec(object({ a: text() }, { default: { b: '' } })), [`${SPEC}.default`]],
  'a default that breaks a rule': [withSpec(ruled('self == "a"', { default: 'b' })), [`${SPEC}.default`]],
  'a default resource with no kind': [withSpec(embedded({ a: text() }, { default: { apiVersion: 'v1' } })), [`${SPEC}.default.kind`]],
  'a default resource with odd metadata': [withSpec(embedded({ a: text() }, { default: { apiVersion: 'v1', kind: 'A', metadata: { odd: 1 } } })), []],
  'a default kind that is no name': [withSpec(embedded({ kind: text({ default: 'a b' }) })), [`${SPEC}.properties[kind].default`]],
  'a wrong default inside a map': [withSpec({ type: 'object', additionalProperties: text({ default: 1 }) }), []],
  'a rule of the wrong type': [withSpec(ruled('self > 1')), [`${SPEC}.x-kubernetes-validations[0].rule`]],
  'a column of an unknown type': [column({ type: 'time', jsonPath: '.a' }), ['spec.versions[0].additionalPrinterColumns[0].type']],
  'a column with no dot': [column({ jsonPath: 'spec' }), ['spec.versions[0].additionalPrinterColumns[0].jsonPath']],
  'a column whose path does not parse': [column({ jsonPath: '.a[' }), []],
  'a selectable object': [withVersion(selecting('.spec.colour', '.spec')), ['spec.versions[0].selectableFields[1].jsonPath']],
  'a selectable key of a map': [withSpec({ type: 'object', additionalProperties: text() }, selecting('.spec.a')), []],
  'selectable fields that differ under one schema': [kites({ versions: [version('v1', selecting('.spec.colour')), version('v2')] }), ['spec.versions[0].selectableFields']],
  'replicas outside the spec': [withVersion({ subresources: { scale: { specReplicasPath: '.a', statusReplicasPath: '.status.a' } } }), ['spec.versions[0].subresources.scale.specReplicasPath']],
  'a webhook over HTTP': [withWebhook({ url: 'http://localhost' }), [`${WEBHOOK}.clientConfig.url`]],
  'a webhook with a placeholder for its CA': [withWebhook({ service: { namespace: 'a', name: 'b' }, caBundle: 'Cg==' }), []],
  'a webhook that speaks no known review': [withWebhook({ url: 'https://localhost' }, ['v2']), [`${WEBHOOK}.conversionReviewVersions`]],
};

describe('the verdict on a CRD, beside that of kube-apiserver', () => {
  useControlPlane();

  for (const [name, [crd, expected]] of Object.entries(CASES)) {
    it(`${expected.length === 0 ? 'accepts' : 'refuses'} ${name}`, async () => {
      expect({ ours: await ours(crd), theirs: await theirs(crd) }).to.deep.equal({ ours: expected, theirs: expected });
    });
  }

  it('is the same after random changes', async function () {
    this.timeout(0);
    const [seed, numRuns] = [Number(process.env.FUZZ_SEED || 1), Number(process.env.FUZZ_RUNS || 250)];
    const [differences, verdicts] = [[], new Set()];
    for (const { crd, changes } of fc.sample(mutated, { seed, numRuns })) {
      const [found, expected] = [await ours(crd), await theirs(crd)];
      verdicts.add(expected === UNREADABLE ? expected : expected.length > 0);
      if (!agree(found, expected)) differences.push({ changes, ours: found, theirs: expected });
    }
    expect(differences.length, `with FUZZ_SEED=${seed}: ${JSON.stringify(differences.slice(0, 8), null, 1)}`).to.equal(
      0,
    );
    expect(verdicts).to.have.keys([true, false, UNREADABLE]);
  });
});

/** The server looks at the rules of a schema only if all else in it is right. kube-apiserver may name them as well. */
function agree(found, expected) {
  if (found === UNREADABLE || expected === UNREADABLE) return found.length > 0 && expected.length > 0;
  const isExcused = (path) => found.length > 0 && path.includes('x-kubernetes-validations[');
  return (
    found.every((path) => expected.includes(path)) && expected.every((path) => found.includes(path) || isExcused(path))
  );
}
