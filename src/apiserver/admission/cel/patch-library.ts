// What a mutating policy's expressions make: `Object{…}` and `JSONPatch{…}`.
import {
  BuiltMap,
  CelList,
  DYN,
  fail,
  func,
  STRING,
  Struct,
  textCost,
  toJson,
  typeOf,
  UnsupportedError,
  type Library,
  type Meter,
  type Type,
  type Value,
} from '../../../cel/index.js';

const OPERATION = 'JSONPatch';
const TEXT_FIELDS = new Map(['op', 'path', 'from'].map((name) => [name, '']));

const isObjectType = (name: string): boolean => name === 'Object' || name.startsWith('Object.');
const isObject = (value: Value | undefined): value is Struct =>
  value instanceof Struct && isObjectType(value.type.name);

function buildOperation(fields: ReadonlyMap<string, Value>): Struct {
  for (const [name, value] of fields) {
    if (name === 'value') continue;
    if (!TEXT_FIELDS.has(name)) fail(`unexpected JSONPatchType field: ${name}`);
    if (typeof value !== 'string') fail(`unexpected type ${typeOf(value).name} for JSONPatchType '${name}' field`);
  }
  const given = [...fields].filter(([name, value]) => name === 'value' || value !== '');
  return new Struct(OPERATION, new Map(given), TEXT_FIELDS);
}

export const patchLibrary: Library = {
  overloads: [
    func('jsonpatch.escapeKey', [STRING], STRING, (key) => key.replaceAll('~', '~0').replaceAll('/', '~1'), textCost),
  ],
  structFields: new Map([
    [
      OPERATION,
      new Map<string, Type>([...[...TEXT_FIELDS.keys()].map((name) => [name, STRING] as const), ['value', DYN]]),
    ],
  ]),
  builderOf(name) {
    if (name === OPERATION) return buildOperation;
    return isObjectType(name) ? (fields) => new Struct(name, fields) : undefined;
  },
};

/** An Object as a plain object, or a list of JSONPatch as plain operations. Any other value is an error. */
export function patchJson(value: Value, meter: Meter): unknown {
  if (value instanceof CelList) return value.toArray().map((item) => operationJson(item, meter));
  if (!isObject(value)) fail(`type mismatch: expected an Object or a list of JSONPatch, got ${typeOf(value).name}`);
  checkTypeNames(value, meter);
  return toJson(value, meter, (int) => {
    throw new UnsupportedError(`the integer ${int} is too large to be kept exactly`);
  });
}

function operationJson(operation: Value, meter: Meter): unknown {
  if (!(operation instanceof Struct) || operation.type.name !== OPERATION) {
    fail('type mismatch: JSONPatchType.expression should evaluate to array of JSONPatch');
  }
  const value = operation.fields.get('value');
  if (isObject(value)) checkTypeNames(value, meter);
  const complete = new Struct(OPERATION, new Map([['op', ''], ['path', ''], ...operation.fields]));
  // Kubernetes takes the value through protobuf's JSON, which writes a large int as a string.
  return toJson(complete, meter, String);
}

/** The type of an Object inside another must be named after the fields that lead to it. */
function checkTypeNames(root: Struct, meter: Meter): void {
  const visit = (value: Value, path: string): void => {
    meter.step();
    if (isObject(value)) {
      if (value.type.name !== path) {
        fail(
          `type mismatch: unexpected type name "${value.type.name}", expected "${path}", which matches field name path from root Object type`,
        );
      }
      for (const [name, field] of value.fields) visit(field, `${path}.${name}`);
    } else if (value instanceof BuiltMap) {
      for (const [, item] of value.entries()) visit(item, path);
    } else if (value instanceof CelList && !value.traits?.isJoined) {
      // Kubernetes does not look into the result of `+`.
      for (const item of value.toArray()) visit(item, path);
    }
  };
  visit(root, root.type.name);
}
