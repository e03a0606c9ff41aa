// A CRD's object is validated once, after admission, as kube-apiserver does it. Its hub is the request's version.
import { fieldError, type FieldError, invalid, NO_FIELD } from '../../../machinery/errors/field-errors.js';
import type { HubObject, VersionedObject } from '../../../machinery/meta/types.js';
import { validateCustomResource } from '../../../machinery/validation/custom-resource.js';
import { validateObjectMeta } from '../../../machinery/validation/object-meta.js';
import { validateDepth } from '../../../machinery/validation/size.js';
import type { Call } from '../verbs.js';
import { hasRules, ruleErrors } from './rules.js';

/** After one of these, the object may not be what rules and strategies count on. */
const BLOCKING = ['NotSupported', 'Required', 'TooLong', 'TooMany', 'TypeInvalid'].map((type) => `FieldValue${type}`);

export const isBlocking = ({ reason }: FieldError): boolean => BLOCKING.includes(reason);

const RULES_NOT_CHECKED = fieldError.invalid(
  NO_FIELD,
  null,
  'some validation rules were not checked because the object was invalid; correct the existing errors to complete validation',
);

/** Throws 422. Decoding has left a wrong type as it was. */
export function refuseOtherType({ codec: { kind, version } }: Call, object: VersionedObject): void {
  const errors = Object.entries({ kind: kind.name, apiVersion: version.apiVersion } as const)
    .map(([field, expected]) => ({ field, expected, found: field === 'kind' ? object.kind : object.apiVersion }))
    .filter(({ expected, found }) => found !== expected)
    .map(({ field, expected, found }) => fieldError.invalid(field, found, `must be ${expected}`));
  if (errors.length > 0) throw invalid({ group: kind.group, name: object.kind }, object.metadata.name ?? '', errors);
}

const versioned = ({ codec: { kind, version } }: Call, object: HubObject): VersionedObject => ({
  apiVersion: version.apiVersion,
  kind: kind.name,
  ...object,
});

export const schemaErrors = (call: Call, object: HubObject, old: HubObject | undefined): FieldError[] =>
  validateCustomResource({
    root: call.codec.root,
    scale: call.codec.version.scale,
    object: versioned(call, object),
    old: old && versioned(call, old),
    isOfStatus: call.subresource === 'status',
  });

/** The errors in its metadata, by its schema and by its rules. */
export async function validateCustom(
  call: Call,
  object: HubObject,
  old: HubObject | undefined,
  maxObjectBytes: number,
): Promise<FieldError[]> {
  const errors = [
    ...validateObjectMeta(object.metadata, old?.metadata),
    ...validateDepth(object, old, maxObjectBytes),
    ...schemaErrors(call, object, old),
  ];
  const { root } = call.codec;
  if (!hasRules(root)) return errors;
  if (errors.some(isBlocking)) return [...errors, RULES_NOT_CHECKED];
  return [...errors, ...(await ruleErrors(call, root, versioned(call, object), old && versioned(call, old)))];
}
