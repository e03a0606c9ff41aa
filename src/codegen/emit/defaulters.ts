import {
  isKind,
  objectWithin,
  reachableFrom,
  type Field,
  type ObjectType,
  type Value,
  type Version,
} from '../model.js';
import { handDefaulterName } from '../names.js';
import type { SourceFile } from './source-file.js';
import { access, literal } from './syntax.js';

export const defaulterName = ({ name }: ObjectType): string => `set${name}Defaults`;

const hasDefault = (field: Field): boolean => field.default !== undefined;

/** Exports a defaulter for each kind. Each applies `@default`, calls the hand-written defaulter, and then descends. */
export function emitDefaulters(file: SourceFile, version: Version): void {
  const needsDefaults = (type: ObjectType | undefined) =>
    type !== undefined &&
    reachableFrom(type).some((held) => version.handDefaulted.has(held) || held.fields.some(hasDefault));

  for (const type of version.types.filter((candidate) => isKind(candidate) || needsDefaults(candidate))) {
    const declare = (name: string, statements: readonly string[]) =>
      `function ${name}(object: ${file.typeName(version, type)}): void {\n${statements.join('\n')}\n}`;
    const filling = type.fields.filter(hasDefault).map(fill);
    const nested = type.fields.filter(({ value }) => needsDefaults(objectWithin(value)));
    const byHand = version.handDefaulted.has(type);
    // A hand-written defaulter may remove a field that was just filled. TypeScript allows for that only across functions.
    const fillApart = byHand && nested.some(hasDefault);

    const statements = [
      ...(isKind(type) ? [`${file.runtime('defaultMetadata')}(object);`] : []),
      ...(fillApart ? [`fill${type.name}(object);`] : filling),
      ...(byHand
        ? [`${file.import('handWritten', version.defaultsFile)}.${handDefaulterName(type.name)}(object);`]
        : []),
      ...nested.map((field) => {
        const held = access('object', field.name);
        const mayBeAbsent = field.optional && (fillApart || !hasDefault(field));
        return (mayBeAbsent ? `if (${held} !== undefined) ` : '') + descend(held, field.value);
      }),
    ];
    file.add((isKind(type) ? 'export ' : '') + declare(defaulterName(type), statements));
    if (fillApart) file.add(declare(`fill${type.name}`, filling));
  }
}

function fill(field: Field): string {
  const target = access('object', field.name);
  // In free-form data null is a value, which `??=` would replace.
  return field.value.shape.kind === 'JsonValue'
    ? `if (${target} === undefined) ${target} = ${literal(field.default)};`
    : `${target} ??= ${literal(field.default)};`;
}

function descend(held: string, { shape }: Value, depth = 1): string {
  if (shape.kind === 'object') return `${defaulterName(shape.type)}(${held});`;
  if (!('element' in shape)) return '';
  const item = depth === 1 ? 'item' : `item${depth}`;
  const items = shape.kind === 'list' ? held : `Object.values(${held})`;
  return `for (const ${item} of ${items}) ${descend(item, shape.element, depth + 1)}`;
}
