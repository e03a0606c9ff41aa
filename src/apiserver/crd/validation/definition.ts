import { fieldError, type FieldError } from '../../../machinery/errors/field-errors.js';
import { parseRequestUri, UrlError } from '../../../machinery/go/url.js';
import { jsonEqual, valueAt } from '../../../machinery/json.js';
import type { CrdNames, CrdVersion, CustomResourceDefinition } from '../../../machinery/scheme/crd.js';
import { checkDns1035Label, checkDnsSubdomain, type NameCheck } from '../../../machinery/validation/names.js';
import { validateObjectMeta } from '../../../machinery/validation/object-meta.js';
import { validateConversion } from './conversion.js';
import { requiredName, requiredOneOf, validName, type Errors } from './field-checks.js';
import { validateSchema } from './schema.js';
import { validateVersion } from './version.js';

const APPROVAL = 'api-approved.kubernetes.io';
const PROTECTED_GROUP = /(?:^|\.)(?:k8s|kubernetes)\.io$/;

/** What kube-apiserver has against creating the CRD, by the paths of apiextensions.k8s.io/v1. */
export async function validateCrd(
  crd: CustomResourceDefinition,
  warn: (problem: string) => void,
): Promise<FieldError[]> {
  const { spec } = crd;
  return [
    ...validateMetadata(crd),
    ...requiredName('spec.group', spec.group, checkGroup),
    ...requiredOneOf('spec.scope', spec.scope, ['Cluster', 'Namespaced']),
    ...validateNames(spec.names),
    ...validateVersionList(spec.versions),
    ...spec.versions.flatMap((version, index) => [...validateVersion(version, `spec.versions[${index}]`, warn)]),
    ...(await validateSchemas(spec.versions)),
    ...validateConversion(spec.conversion),
  ];
}

function* validateMetadata({ metadata, spec }: CustomResourceDefinition): Errors {
  yield* validateObjectMeta(metadata, undefined);
  if (metadata.name !== '' && metadata.name !== `${spec.names.plural}.${spec.group}`) {
    yield fieldError.invalid('metadata.name', metadata.name, 'must be spec.names.plural+"."+spec.group');
  }
  if (valueAt(spec, ['preserveUnknownFields']) === true) {
    const why =
      'cannot set to true, set x-kubernetes-preserve-unknown-fields to true in spec.versions[*].schema instead';
    yield fieldError.invalid('spec.preserveUnknownFields', true, why);
  }
  if (!PROTECTED_GROUP.test(spec.group)) return;
  const [path, approval] = [`metadata.annotations[${APPROVAL}]`, metadata.annotations?.[APPROVAL]];
  const why = 'a group under k8s.io or kubernetes.io needs a URL here, or a reason that starts with "unapproved"';
  if (!approval) yield fieldError.required(path, why);
  else if (!approval.startsWith('unapproved') && !hasHost(approval)) yield fieldError.invalid(path, approval, why);
}

function hasHost(url: string): boolean {
  try {
    return parseRequestUri(url).host !== '';
  } catch (error) {
    if (error instanceof UrlError) return false;
    throw error;
  }
}

const checkGroup: NameCheck = (group) =>
  group.includes('.') ? checkDnsSubdomain(group) : ['should be a domain with at least one dot'];

const checkKind: NameCheck = (kind) =>
  checkDns1035Label(kind.toLowerCase()).map((problem) => `may have mixed case, but should otherwise match: ${problem}`);

function* validateNames(names: CrdNames): Errors {
  for (const field of ['plural', 'singular'] as const) {
    yield* requiredName(`spec.names.${field}`, names[field], checkDns1035Label);
  }
  for (const field of ['kind', 'listKind'] as const)
    yield* requiredName(`spec.names.${field}`, names[field], checkKind);
  if (names.kind !== '' && names.kind === names.listKind) {
    yield fieldError.invalid('spec.names.listKind', names.listKind, 'kind and listKind may not be the same');
  }
  for (const field of ['shortNames', 'categories'] as const) {
    for (const [index, name] of (names[field] ?? []).entries()) {
      yield* validName(`spec.names.${field}[${index}]`, name, checkDns1035Label);
    }
  }
}

const allHaveSame = (versions: readonly CrdVersion[], field: keyof CrdVersion): boolean =>
  versions.every((version) => jsonEqual(version[field], versions[0]?.[field]));

function* validateVersionList(versions: readonly CrdVersion[]): Errors {
  const names = versions.map(({ name }) => name);
  if (new Set(names).size < names.length) {
    yield fieldError.invalid('spec.versions', names, 'must contain unique version names');
  }
  if (versions.filter(({ storage }) => storage).length !== 1) {
    yield fieldError.invalid('spec.versions', names, 'must have exactly one version marked as storage version');
  }
  // Kubernetes keeps what all versions share apart from them, and looks for a field's schema only beside the field.
  if (!versions.some(({ selectableFields }) => selectableFields)) return;
  if (allHaveSame(versions, 'selectableFields') === allHaveSame(versions, 'schema')) return;
  for (const [index, { selectableFields }] of versions.entries()) {
    const why = 'must be the same in all versions if their schemas are, and must differ if the schemas do';
    if (selectableFields) yield fieldError.forbidden(`spec.versions[${index}].selectableFields`, why);
  }
}

/** A schema that all versions repeat is checked once. */
async function validateSchemas(versions: readonly CrdVersion[]): Promise<FieldError[]> {
  const isShared = allHaveSame(versions, 'schema');
  const errors: FieldError[][] = [];
  for (const [index, version] of (isShared ? versions.slice(0, 1) : versions).entries()) {
    const hasStatus = (isShared ? versions : [version]).some(({ subresources }) => subresources?.status);
    const path = `spec.versions[${index}].schema.openAPIV3Schema`;
    errors.push(await validateSchema(version.schema.openAPIV3Schema, path, { hasStatus }));
  }
  return errors.flat();
}
