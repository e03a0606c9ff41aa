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
    const byHand = version.handDefaulted.has(type) && file.import('handWritten', version.defaultsFile);
    const statements = [
      ...(isKind(type) ? [`${file.runtime('defaultMetadata')}(object);`] : []),
      ...type.fields.filter(hasDefault).map(fill),
      ...(byHand ? [`${byHand}.${handDefaulterName(type.name)}(object);`] : []),
      ...type.fields
        .filter(({ value }) => needsDefaults(objectWithin(value)))
        .map(({ name, value }) => {
          const held = access('object', name);
          return `if (${file.runtime('isPresent')}(${held})) ${descend(held, value)}`;
        }),
    ];
    const head = `${isKind(type) ? 'export ' : ''}function ${defaulterName(type)}`;
    file.add(`${head}(object: ${file.typeName(version, type)}): void {\n${statements.join('\n')}\n}`);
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
