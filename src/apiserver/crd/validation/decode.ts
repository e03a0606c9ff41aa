// Reads a CRD as Go does: a wrong type is an error, an unknown field is dropped, and a zero value is as good as none.
import { quote } from '../../../machinery/errors/field-errors.js';
import { deleteOwn, isList, isRecord, ownValue, setOwn, valueAt } from '../../../machinery/json.js';
import type { CustomResourceDefinition } from '../../../machinery/scheme/crd.js';
import {
  anything,
  assertSound,
  inside,
  integer,
  listOf,
  mapOf,
  ofType,
  text,
  type Check,
} from '../../config/checks.js';

/** Fields whose `''`, `false` or empty value is not the same as none. */
const POINTERS = new Set([
  ...['$ref', 'default', 'example', 'additionalProperties', 'additionalItems', 'deprecationWarning', 'url'],
  ...['x-kubernetes-list-type', 'x-kubernetes-map-type', 'x-kubernetes-preserve-unknown-fields'],
  ...['reason', 'optionalOldSelf'],
]);
const MAPS = new Set(['properties', 'patternProperties', 'definitions', 'labels', 'annotations']);

const isZero = (field: string, value: unknown): boolean =>
  MAPS.has(field)
    ? isRecord(value) && Object.keys(value).length === 0
    : !POINTERS.has(field) && (value === '' || value === false || (isList(value) && value.length === 0));

const string = text();
const strings = listOf(string);
const boolean = ofType((value) => typeof value === 'boolean', 'true or false', anything);
const number = ofType((value) => typeof value === 'number', 'a number', anything);
const [int32, int64] = [integer(-(2 ** 31), 2 ** 31 - 1), integer(-(2 ** 63), 2 ** 63)];
const base64 = text((value) => {
  const digits = value.replace(/[\r\n]/g, '');
  return digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits) ? [] : ['must be base64'];
});

const all = (check: Check, ...fields: string[]) => Object.fromEntries(fields.map((field) => [field, check]));

/** A null in it stands for the zero value. */
const map = (item: Check, zero: () => unknown): Check =>
  ofType(isRecord, 'a map', (record, path) => {
    for (const [key, value] of Object.entries(record)) if (value === null) setOwn(record, key, zero());
    return mapOf(anything, item)(record, path);
  });

/** The checks tidy the document in place. */
function shapeOfCrd(warn: (problem: string) => void): Check {
  /** `defaults` are for the fields that every later step may count on. */
  const struct = (known: Readonly<Record<string, Check>>, defaults: () => object = () => ({})): Check =>
    ofType(isRecord, 'a map', (record, path) => {
      const given = defaults();
      for (const [field, value] of Object.entries(given)) record[field] ??= value;
      return Object.entries(record).flatMap(([field, value]) => {
        const check = ownValue(known, field);
        if (check === undefined) warn(`unknown field ${quote(inside(path, field))}`);
        const problems = check?.(value, inside(path, field)) ?? [];
        if (!check || value === null || (isZero(field, value) && !(field in given))) deleteOwn(record, field);
        return problems;
      });
    });

  const schema: Check = (value, path) => keywords(value, path);
  const schemaOrBoolean: Check = (value, path) => (typeof value === 'boolean' ? [] : schema(value, path));
  const rule = struct(
    { ...all(string, 'rule', 'message', 'messageExpression', 'reason', 'fieldPath'), optionalOldSelf: boolean },
    () => ({ rule: '' }),
  );
  const knownKeywords = struct({
    ...all(string, 'id', '$schema', '$ref', 'description', 'type', 'format', 'title', 'pattern'),
    ...all(string, 'x-kubernetes-list-type', 'x-kubernetes-map-type'),
    ...all(number, 'maximum', 'minimum', 'multipleOf'),
    ...all(int64, 'maxLength', 'minLength', 'maxItems', 'minItems', 'maxProperties', 'minProperties'),
    ...all(boolean, 'exclusiveMaximum', 'exclusiveMinimum', 'uniqueItems', 'nullable'),
    ...all(boolean, 'x-kubernetes-preserve-unknown-fields', 'x-kubernetes-embedded-resource'),
    ...all(boolean, 'x-kubernetes-int-or-string'),
    ...all(strings, 'required', 'x-kubernetes-list-map-keys'),
    ...all(anything, 'default', 'example'),
    ...all(listOf(schema), 'allOf', 'anyOf', 'oneOf'),
    ...all(schemaOrBoolean, 'additionalProperties', 'additionalItems'),
    ...all(
      map(schema, () => ({})),
      ...['properties', 'patternProperties', 'definitions'],
    ),
    not: schema,
    items: (value, path) => (isList(value) ? listOf(schema) : schema)(value, path),
    enum: ofType(isList, 'a list', anything),
    dependencies: mapOf(anything, anything),
    externalDocs: struct(all(string, 'description', 'url')),
    'x-kubernetes-validations': listOf(rule),
  });
  const keywords: Check = (value, path) => {
    // Go takes a scalar here for no schema.
    if (isRecord(value) && typeof value.items !== 'object') delete value.items;
    return knownKeywords(value, path);
  };

  const column = struct(
    { ...all(string, 'name', 'type', 'format', 'description', 'jsonPath'), priority: int32 },
    () => ({ name: '', type: '', jsonPath: '' }),
  );
  const scale = struct(all(string, 'specReplicasPath', 'statusReplicasPath', 'labelSelectorPath'), () => ({
    specReplicasPath: '',
    statusReplicasPath: '',
  }));
  const version = struct(
    {
      ...all(string, 'name', 'deprecationWarning'),
      ...all(boolean, 'served', 'storage', 'deprecated'),
      schema: struct({ openAPIV3Schema: schema }),
      subresources: struct({ status: struct({}), scale }),
      additionalPrinterColumns: listOf(column),
      selectableFields: listOf(struct({ jsonPath: string }, () => ({ jsonPath: '' }))),
    },
    () => ({ name: '', served: false, storage: false, schema: {} }),
  );
  const service = struct({ ...all(string, 'namespace', 'name', 'path'), port: int32 }, () => ({
    namespace: '',
    name: '',
    port: 443,
  }));
  const webhook = struct({
    conversionReviewVersions: strings,
    clientConfig: struct({ url: string, service, caBundle: base64 }),
  });
  const names = struct(
    { ...all(string, 'kind', 'listKind', 'plural', 'singular'), ...all(strings, 'shortNames', 'categories') },
    () => ({ kind: '', listKind: '', plural: '', singular: '' }),
  );
  const spec = struct(
    {
      ...all(string, 'group', 'scope'),
      names,
      versions: listOf(version),
      conversion: struct({ strategy: string, webhook }, () => ({ strategy: '' })),
      preserveUnknownFields: boolean,
    },
    () => ({ group: '', scope: '', names: {}, versions: [], conversion: { strategy: 'None' } }),
  );
  const texts = map(string, () => '');
  const metadata = struct({ name: string, labels: texts, annotations: texts }, () => ({ name: '' }));
  return struct({ ...all(string, 'apiVersion', 'kind'), metadata, spec });
}

/**
 * Takes the document over, and leaves out what a cluster has added to it. Each field of the result has the right JSON
 * type. Until `validateCrd` has passed it, a string may have any value, and a schema or a webhook's part may be missing.
 */
export function decodeCrd(
  { apiVersion, kind, metadata, spec }: Record<string, unknown>,
  warn: (problem: string) => void,
): CustomResourceDefinition {
  const [name, labels, annotations] = ['name', 'labels', 'annotations'].map((key) => valueAt(metadata, [key]) ?? null);
  const document = { apiVersion, kind, metadata: { name, labels, annotations }, spec };
  assertSound(shapeOfCrd(warn), document);
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- checked on the line above
  const crd = document as CustomResourceDefinition;
  const { names } = crd.spec;
  const singular = names.singular || names.kind.toLowerCase();
  const listKind = names.listKind || (names.kind && `${names.kind}List`);
  return { ...crd, spec: { ...crd.spec, names: { ...names, singular, listKind } } };
}
