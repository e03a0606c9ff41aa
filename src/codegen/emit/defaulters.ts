import { coreNode } from '../../core/schemas.js';
import { isList, isRecord, ownValue } from '../../machinery/json.js';
import {
  coreNameWithin,
  isKind,
  objectWithin,
  reachableFrom,
  type Field,
  type ObjectType,
  type Value,
  type Version,
} from '../model.js';
import { handDefaulterName } from '../names.js';
import { choicesWith, memberOf } from '../read/unions.js';
import { flattened, isTypedAsOptional } from './rebuild.js';
import type { SourceFile } from './source-file.js';
import { access, literal } from './syntax.js';

export const defaulterName = ({ name }: ObjectType): string => `set${name}Defaults`;

const hasDefault = (field: Field): boolean => field.default !== undefined;

function holdsCoreDefaults({ value }: Field): boolean {
  const name = coreNameWithin(value);
  return name !== undefined && coreNode(name).uses('default');
}

/** Exports a defaulter for each kind. Each applies `@default`, calls the hand-written defaulter, and then descends. */
export function emitDefaulters(file: SourceFile, version: Version): void {
  const needsDefaults = (type: ObjectType | undefined) =>
    type !== undefined &&
    reachableFrom(type).some(
      (held) =>
        version.handDefaulted.has(held) || held.fields.some((field) => hasDefault(field) || holdsCoreDefaults(field)),
    );

  for (const type of version.types.filter((candidate) => isKind(candidate) || needsDefaults(candidate))) {
    const byHand = version.handDefaulted.has(type) && file.import('handWritten', version.defaultsFile);
    const typeName = file.typeName(version, type);
    const asDeclared = () => (type.union ? `${file.runtime('asUnion')}<${typeName}>(object)` : 'object');
    // The other defaults depend on a union's discriminator.
    const isFirst = ({ name }: Field) => Number(name === type.union?.discriminator);
    const defaulted = type.fields.filter(hasDefault).toSorted((a, b) => isFirst(b) - isFirst(a));
    const statements = [
      ...(isKind(type) ? [`${file.runtime('defaultMetadata')}(object);`] : []),
      ...defaulted.map((field) => inItsMembers(field, type) + fill(file, field)),
      ...(byHand ? [`${byHand}.${handDefaulterName(type.name)}(${asDeclared()});`] : []),
      ...type.fields
        .filter((field) => needsDefaults(objectWithin(field.value)) || holdsCoreDefaults(field))
        .map(({ name, value }) => {
          const held = access('object', name);
          return `if (${file.runtime('isPresent')}(${held})) ${descend(file, held, value)}`;
        }),
    ];
    const head = `${isKind(type) ? 'export ' : ''}function ${defaulterName(type)}`;
    file.add(
      `${head}(object: ${type.union ? flattened(file, typeName) : typeName}): void {\n${statements.join('\n')}\n}`,
    );
  }
}

/** In free-form data null is a value, which `??` would replace. On a required type it would look needless to a linter. */
const takesCoalescing = (field: Field): boolean => isTypedAsOptional(field) && field.value.shape.kind !== 'JsonValue';

/** The start of an `if`, for a field that only some members of a union have. */
function inItsMembers({ name }: Field, { union }: ObjectType): string {
  const tests = choicesWith(name, union)?.map(
    (choice) => `${access('object', union?.discriminator ?? '')} === ${literal(choice)}`,
  );
  return tests ? `if (${tests.join(' || ')}) ` : '';
}

function fill(file: SourceFile, field: Field): string {
  const [target, value] = [access('object', field.name), literal(completed(field.default, field.value))];
  if (takesCoalescing(field)) return `${target} ??= ${value};`;
  return `if (!${file.runtime('isPresent')}(${target})) ${target} = ${value};`;
}

/** An expression for `given`, or for the field's default if that is absent. */
export function orDefault(file: SourceFile, given: string, field: Field): string {
  const value = literal(completed(field.default, field.value));
  return takesCoalescing(field) ? `${given} ?? ${value}` : `${file.runtime('orElse')}(${given}, ${value})`;
}

/** A default such as `{}`, with the defaults of the fields that its TypeScript type requires. */
function completed(json: unknown, { shape }: Value): unknown {
  if (shape.kind === 'list' && isList(json)) return json.map((item) => completed(item, shape.element));
  if (!isRecord(json)) return json;
  if (shape.kind === 'map') {
    return Object.fromEntries(Object.entries(json).map(([name, item]) => [name, completed(item, shape.element)]));
  }
  if (shape.kind !== 'object') return json;
  const fields = shape.type.fields.flatMap((field) => {
    const given = ownValue(json, field.name);
    const isNeeded = !isTypedAsOptional(field) || memberOf(shape.type, json)?.required.includes(field.name);
    const value = given === undefined && isNeeded ? field.default : given;
    return value === undefined ? [] : [[field.name, completed(value, field.value)] as const];
  });
  return { ...json, ...Object.fromEntries(fields) };
}

function descend(file: SourceFile, held: string, { shape }: Value, depth = 1): string {
  if (shape.kind === 'object') return `${defaulterName(shape.type)}(${held});`;
  if (shape.kind === 'CoreValue') return `${file.coreRuntime('setDefaults')}(${literal(shape.name)}, ${held});`;
  if (!('element' in shape)) return '';
  const item = depth === 1 ? 'item' : `item${depth}`;
  const items = shape.kind === 'list' ? held : `Object.values(${held})`;
  return `for (const ${item} of ${items}) ${descend(file, item, shape.element, depth + 1)}`;
}
