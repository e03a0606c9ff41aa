import { fieldError, type FieldError } from '../errors/field-errors.js';
import { FOREGROUND_FINALIZER, ORPHAN_FINALIZER } from '../meta/metadata.js';
import type { ObjectMeta, OwnerReference } from '../meta/types.js';
import { isMetadataTime } from './decodable-formats.js';
import { checkDnsLabel, checkDnsSubdomain, checkLabelValue, checkQualifiedName } from './names.js';
import { validateFieldManager } from './names.js';
import { addedFinalizers } from '../meta/metadata.js';

/** All the annotations of an object, keys and values together. */
const MAX_ANNOTATION_BYTES = 256 * 1024;
/** The subresource that an entry of managedFields names. */
const MAX_SUBRESOURCE_BYTES = 256;
/** The entries of managedFields. Every write compares its changes with each, and a busy object has a few dozen. */
const MAX_MANAGERS = 1000;
const IMMUTABLE_FIELDS = ['name', 'namespace', 'uid', 'deletionTimestamp', 'deletionGracePeriodSeconds'] as const;

const invalidIf = (field: string, value: unknown, problems: string[]): FieldError[] =>
  problems.map((problem) => fieldError.invalid(`metadata.${field}`, value, problem));

/** `old` is the stored metadata, on an update. */
export const validateObjectMeta = (metadata: ObjectMeta, old: ObjectMeta | undefined): FieldError[] => [
  ...validateNames(metadata),
  ...validateLabels(metadata),
  ...validateAnnotations(metadata),
  ...validateOwners(metadata),
  ...validateFinalizers(metadata),
  ...validateManagers(metadata),
  ...(old === undefined ? [] : validateChange(metadata, old)),
];

/** Of a resource that a CRD's object holds. It may be of any kind, and need have no name. */
export const validateEmbeddedMeta = (metadata: ObjectMeta): FieldError[] => [
  ...validateEmbeddedNames(metadata),
  ...invalidIf('generation', metadata.generation, (metadata.generation ?? 0) < 0 ? [NEGATIVE] : []),
  ...validateLabels(metadata),
  ...validateAnnotations(metadata),
  ...validateOwners(metadata),
  ...validateFinalizers(metadata),
  ...validateManagers(metadata),
];

const NEGATIVE = 'must be greater than or equal to 0';

const pathProblems = (name: string): string[] =>
  ['/', '%'].filter((sign) => name.includes(sign)).map((sign) => `may not contain '${sign}'`);

const validateEmbeddedNames = ({ name = '', generateName = '', namespace }: ObjectMeta): FieldError[] => [
  ...invalidIf('generateName', generateName, pathProblems(generateName)),
  ...invalidIf('name', name, /^\.\.?$/.test(name) ? [`may not be '${name}'`] : pathProblems(name)),
  ...(namespace ? invalidIf('namespace', namespace, checkDnsLabel(namespace)) : []),
];

function validateNames({ name, generateName, namespace }: ObjectMeta): FieldError[] {
  // A suffix will follow the prefix, so it may end in a dash.
  const prefix = generateName?.replace(/(?<=.)-$/, 'a');
  return [
    ...(prefix ? invalidIf('generateName', generateName, checkDnsSubdomain(prefix)) : []),
    ...(name
      ? invalidIf('name', name, checkDnsSubdomain(name))
      : [fieldError.required('metadata.name', 'name or generateName is required')]),
    ...(namespace ? invalidIf('namespace', namespace, checkDnsLabel(namespace)) : []),
  ];
}

export const validateLabels = ({ labels = {} }: ObjectMeta): FieldError[] =>
  Object.entries(labels).flatMap(([key, value]) => [
    ...invalidIf('labels', key, checkQualifiedName(key)),
    ...invalidIf('labels', value, checkLabelValue(value)),
  ]);

export const annotationsFit = (annotations: Readonly<Record<string, string>>): boolean =>
  Object.entries(annotations).reduce(
    (sum, [key, value]) => sum + Buffer.byteLength(key) + Buffer.byteLength(value),
    0,
  ) <= MAX_ANNOTATION_BYTES;

export const validateAnnotations = ({ annotations = {} }: ObjectMeta): FieldError[] => [
  ...Object.keys(annotations).flatMap((key) => invalidIf('annotations', key, checkQualifiedName(key.toLowerCase()))),
  ...(annotationsFit(annotations) ? [] : [fieldError.tooLong('metadata.annotations', MAX_ANNOTATION_BYTES)]),
];

function validateOwners({ ownerReferences = [] }: ObjectMeta): FieldError[] {
  const [first, second] = ownerReferences
    .filter(({ controller }) => controller)
    .map(({ kind, name }) => `${kind}/${name}`);
  const why = `Only one reference can have Controller set to true. Found "true" in references for ${first ?? ''} and ${second ?? ''}`;
  return [
    ...ownerReferences.flatMap(validateOwner),
    ...invalidIf('ownerReferences', ownerReferences, second === undefined ? [] : [why]),
  ];
}

function validateOwner(owner: OwnerReference): FieldError[] {
  const hasVersion = /^(?:[^/]*\/)?[^/]+$/.test(owner.apiVersion);
  const isEvent = owner.apiVersion === 'v1' && owner.kind === 'Event';
  return [
    ...invalidIf('ownerReferences.apiVersion', owner.apiVersion, hasVersion ? [] : ['version must not be empty']),
    ...(['kind', 'name', 'uid'] as const).flatMap((field) =>
      invalidIf(`ownerReferences.${field}`, owner[field], owner[field] ? [] : ['must not be empty']),
    ),
    ...invalidIf('ownerReferences', owner, isEvent ? ['an Event cannot be an owner'] : []),
  ];
}

function validateFinalizers({ finalizers = [] }: ObjectMeta): FieldError[] {
  const contradictory = finalizers.includes(ORPHAN_FINALIZER) && finalizers.includes(FOREGROUND_FINALIZER);
  return [
    ...finalizers.flatMap((finalizer) => invalidIf('finalizers', finalizer, checkQualifiedName(finalizer))),
    ...invalidIf(
      'finalizers',
      finalizers,
      contradictory ? [`finalizer ${ORPHAN_FINALIZER} and ${FOREGROUND_FINALIZER} cannot be both set`] : [],
    ),
  ];
}

function validateManagers({ managedFields = [] }: ObjectMeta): FieldError[] {
  const path = 'metadata.managedFields';
  if (managedFields.length > MAX_MANAGERS) return [fieldError.tooMany(path, managedFields.length, MAX_MANAGERS)];
  return managedFields.flatMap(({ manager = '', subresource = '', time }, index) => [
    ...validateFieldManager(manager, `${path}[${index}].manager`),
    ...(time === undefined || isMetadataTime(time)
      ? []
      : [fieldError.wrongType(`${path}[${index}].time`, time, 'date-time')]),
    ...(Buffer.byteLength(subresource) > MAX_SUBRESOURCE_BYTES
      ? [fieldError.tooLong(`${path}[${index}].subresource`, MAX_SUBRESOURCE_BYTES)]
      : []),
  ]);
}

function validateChange(metadata: ObjectMeta, old: ObjectMeta): FieldError[] {
  const errors = IMMUTABLE_FIELDS.filter((field) => metadata[field] !== old[field]).map((field) =>
    fieldError.invalid(`metadata.${field}`, metadata[field], 'field is immutable'),
  );
  const added = old.deletionTimestamp === undefined ? [] : addedFinalizers(metadata, old);
  if (added.length === 0) return errors;
  const list = added.map((finalizer) => JSON.stringify(finalizer)).join(', ');
  const why = `no new finalizers can be added if the object is being deleted, found new finalizers []string{${list}}`;
  return [fieldError.forbidden('metadata.finalizers', why), ...errors];
}
