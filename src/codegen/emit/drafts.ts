import { isKind, objectWithin, reachableFrom, type ObjectType, type Value, type Version } from '../model.js';
import { pascalCase } from '../names.js';
import type { SourceFile } from './source-file.js';
import { braces, key } from './syntax.js';

/**
 * A field with a default and no `?` is always there to read, but need not be written. So each type that holds one, at any
 * depth, gets a second type to write it with. Gives their names.
 */
export function emitDrafts(file: SourceFile, version: Version): Map<ObjectType, string> {
  const names = new Map(
    version.types
      .filter((type) => reachableFrom(type).some((held) => defaultedIn(held).length > 0))
      .map((type) => [type, `${pascalCase(version.name)}${type.name}Draft`]),
  );

  for (const [type, name] of names) {
    const defaulted = [...(isKind(type) ? ['apiVersion', 'kind'] : []), ...defaultedIn(type)];
    const inner = type.fields.flatMap((field) => {
      const held = objectWithin(field.value);
      const draft = held && names.get(held);
      return draft === undefined ? [] : `${key(field.name)}: ${holding(field.value, draft)}`;
    });
    const parameters = [
      file.typeName(version, type),
      defaulted.map((each) => JSON.stringify(each)).join(' | ') || 'never',
      ...(inner.length > 0 ? [braces(inner)] : []),
    ];
    file.add(`export type ${name} = ${file.runtimeType('BeforeDefaults')}<${parameters.join(', ')}>;`);
  }
  return names;
}

/** A union's field counts as optional if some members lack it, though the others may declare it without `?`. */
const defaultedIn = ({ fields, union }: ObjectType): string[] =>
  fields.filter((field) => (union ? field.default !== undefined : field.typedAsRequired)).map(({ name }) => name);

/** The value's lists and maps, around another type. */
function holding({ shape }: Value, innermost: string): string {
  if (!('element' in shape)) return innermost;
  const element = holding(shape.element, innermost);
  return shape.kind === 'list' ? `${element}[]` : `Record<string, ${element}>`;
}
