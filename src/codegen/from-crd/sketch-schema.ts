import { coreSchema } from '../../core/schemas.js';
import { jsonEqual } from '../../machinery/json.js';
import { valuesOf, type Schema } from '../../machinery/scheme/schema.js';
import { isKnownFormat } from '../../machinery/validation/formats.js';
import { NUMBER_FORMATS } from '../read/markers.js';
import type { Findings, Form, Sketch, SketchedField } from './sketch.js';
import { jsonText, markersOf } from './write-markers.js';

export interface Sketching extends Findings {
  /** `@selectable` and `@scale`, for the field at a path. */
  markersAt(path: string): readonly string[];
  /** One of Kubernetes' own types that is just this object. */
  knownType(object: Sketch, path: string): Form | undefined;
}

/** A quantity's pattern, as this library and as controller-gen write it. */
const QUANTITIES = [
  coreSchema('EmptyDirVolumeSource.sizeLimit').pattern,
  '^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$',
];
const INT_OR_STRING = [{ type: 'integer' }, { type: 'string' }];

const plain = (text: string): Form => ({ kind: 'plain', text });
const fromLibrary = (name: string): Form => ({ kind: 'imported', name, from: 'library' });

export const quoted = (text: string): string => (/^[ -&(-[\]-~]*$/.test(text) ? `'${text}'` : JSON.stringify(text));

/** A type, and the keywords that it leaves for markers to say. */
type Split = [Form, Schema];

export function sketchSchema(written: Schema, path: string, context: Sketching): Sketch {
  const schema = withKnownFormat(written, path, context);
  const [form, rest] = split(schema, path, context);
  const isOpen = form.kind === 'object' && keepsUnknownFields(schema);
  const markers = [
    ...(isOpen ? ['@preserveUnknownFields'] : []),
    ...markersOf(rest, (text) => context.refuse(path, text)),
  ];
  const sketch = { form, description: schema.description?.trim(), markers };
  const known = form.kind === 'object' ? context.knownType(sketch, path) : undefined;
  return known ? { ...sketch, form: known, markers: [] } : sketch;
}

const keepsUnknownFields = (schema: Schema): boolean =>
  schema['x-kubernetes-preserve-unknown-fields'] === true || schema.additionalProperties === true;

function withKnownFormat(schema: Schema, path: string, findings: Findings): Schema {
  const { type, format } = schema;
  const isNumber = type === 'integer' || type === 'number';
  if (format === undefined || (isNumber ? NUMBER_FORMATS.includes(format) : isKnownFormat(format))) return schema;
  findings.note(path, `the format ${format} is left out: Kubernetes does not check it`);
  return { ...schema, format: undefined };
}

function split(schema: Schema, path: string, context: Sketching): Split {
  if (schema['x-kubernetes-int-or-string']) return splitIntOrString(schema);
  switch (schema.type) {
    case 'object':
      return splitObject(schema, path, context);
    case 'array':
      if (keepsUnknownFields(schema) && schema.items?.properties) {
        context.refuse(path, 'a list cannot preserve unknown fields; say so on its items');
      }
      return [{ kind: 'list', element: sketchElement(schema.items ?? {}, `${path}[*]`, context) }, schema];
    case undefined:
      if (schema.properties ?? schema.items ?? schema.additionalProperties) {
        context.refuse(path, 'it describes what it holds, but has no type; give it one');
      }
      return [fromLibrary('JsonValue'), schema];
    default:
      return splitScalar(schema, schema.type);
  }
}

function splitIntOrString(schema: Schema): Split {
  const saysOnlyThat = (anyOf: unknown) => jsonEqual(anyOf, INT_OR_STRING);
  const rest = {
    ...schema,
    anyOf: saysOnlyThat(schema.anyOf) ? undefined : schema.anyOf,
    allOf: schema.allOf?.filter(({ anyOf }) => !saysOnlyThat(anyOf)),
  };
  return QUANTITIES.includes(schema.pattern)
    ? [fromLibrary('Quantity'), { ...rest, pattern: undefined }]
    : [fromLibrary('IntOrString'), rest];
}

function splitScalar(schema: Schema, type: string): Split {
  const { format, enum: choices = [] } = schema;
  const literals = choices.flatMap((choice) => {
    if (typeof choice === 'string' && type === 'string') return quoted(choice);
    return typeof choice === 'number' && (type === 'number' || type === 'integer') ? String(choice) : [];
  });
  if (literals.length > 0) return [plain([...new Set(literals)].join(' | ')), { ...schema, enum: undefined }];
  const unformatted = { ...schema, format: undefined };
  if (type === 'integer') return [fromLibrary(format === 'int32' ? 'Int32' : 'Int64'), unformatted];
  return type === 'string' && format === 'date-time' ? [fromLibrary('Time'), unformatted] : [plain(type), schema];
}

function splitObject(schema: Schema, path: string, context: Sketching): Split {
  const values = valuesOf(schema);
  if (values) return [{ kind: 'map', element: sketchElement(values, `${path}[*]`, context) }, schema];
  if (schema.additionalProperties === false) context.refuse(path, 'additionalProperties cannot be false');
  if (!schema.properties && keepsUnknownFields(schema)) return [fromLibrary('JsonObject'), schema];

  const isEmbedded = schema['x-kubernetes-embedded-resource'] === true;
  const { metadata, ...others } = schema.properties ?? {};
  const text: Schema = { type: 'string' };
  const properties = isEmbedded ? { apiVersion: text, kind: text, ...others } : (schema.properties ?? {});
  const required = [...(schema.required ?? []), ...(isEmbedded ? ['apiVersion', 'kind'] : [])];
  const fields = Object.entries(properties).map(([name, field]) =>
    sketchField({ name, schema: field, isRequired: required.includes(name) }, `${path}.${name}`, context),
  );
  if (isEmbedded) {
    if (metadata?.properties) context.refuse(`${path}.metadata`, "an embedded resource's metadata cannot be narrowed");
    const value = { form: fromLibrary('ObjectMeta'), description: metadata?.description, markers: [] };
    fields.splice(2, 0, { name: 'metadata', optional: !required.includes('metadata'), value, markers: [] });
  }
  const undeclared = required.filter((name) => !fields.some((field) => field.name === name));
  return [
    { kind: 'object', fields },
    { ...schema, required: undeclared.length > 0 ? undeclared : undefined },
  ];
}

/** Such data keeps its nulls. */
const isFreeForm = (schema: Schema): boolean => schema.type === undefined && !schema['x-kubernetes-int-or-string'];

interface Property {
  readonly name: string;
  readonly schema: Schema;
  readonly isRequired: boolean;
}

function sketchField({ name, schema, isRequired }: Property, path: string, context: Sketching): SketchedField {
  if (name in Object.prototype) context.refuse(path, `a field cannot be named ${name}: every object inherits one`);
  const value = sketchSchema(schema, path, context);
  const losesNull = schema.nullable === true && !isFreeForm(schema);
  if (losesNull) context.note(path, `null now means absent${isRequired ? ', so the field is optional' : ''}`);
  const hasDefault = schema.default !== undefined;
  return {
    name,
    // Defaults come before validation, so a client may leave out a required field that has one.
    optional: !isRequired || hasDefault || losesNull,
    value,
    markers: [...(hasDefault ? [`@default ${jsonText(schema.default)}`] : []), ...context.markersAt(path)],
  };
}

function sketchElement(schema: Schema, path: string, context: Sketching): Sketch {
  if (schema.nullable && !isFreeForm(schema)) context.refuse(path, 'only a field can be nullable');
  if (schema.default !== undefined) context.note(path, 'its default is left out: it would only replace a null');
  return sketchSchema(schema, path, context);
}
