import type { FieldColumn } from '../../apiserver/machinery/scheme/kind.js';
import { isKind, type Field, type KindInVersion, type ObjectType, type TypeSet, type Value } from '../model.js';
import type { Report } from '../problems.js';

interface FieldAtPath {
  readonly field: Field;
  readonly path: readonly string[];
}

/** The fields that a plain path leads to: none inside a list or a map, and a recursive type only once. */
function fieldsWithPaths(type: ObjectType, above: readonly ObjectType[] = []): FieldAtPath[] {
  if (above.includes(type)) return [];
  return type.fields.flatMap((field) => {
    const { shape } = field.value;
    const below = shape.kind === 'object' ? fieldsWithPaths(shape.type, [...above, type]) : [];
    return [{ field, path: [field.name] }, ...below.map((inner) => ({ ...inner, path: [field.name, ...inner.path] }))];
  });
}

function columnType({ shape, rules }: Value): FieldColumn['type'] | undefined {
  if (shape.kind === 'string') return rules.format === 'date-time' ? 'date' : 'string';
  if (shape.kind === 'number') return rules.integer ? 'integer' : 'number';
  return shape.kind === 'boolean' ? 'boolean' : undefined;
}

export function markedFields(kind: ObjectType, report: Report): Pick<KindInVersion, 'columns' | 'selectableFields'> {
  const columns: FieldColumn[] = [];
  const selectableFields: string[] = [];
  for (const { field, path } of fieldsWithPaths(kind)) {
    const { column, selectable, value, place, description = value.description ?? '' } = field;
    const type = columnType(value);
    if (column && type) {
      const taken = ['Name', 'Age', ...columns.map(({ name }) => name)].map((name) => name.toLowerCase());
      if (taken.includes(column.name.toLowerCase())) report(place, `${kind.name} already has a column ${column.name}`);
      columns.push({ name: column.name, type, description, ...(column.wide && { priority: 1 }), path });
    }
    if (selectable) {
      if (!path.every((step) => /^[\w-]+$/.test(step)))
        report(place, `a field selector cannot name ${JSON.stringify(path)}`);
      selectableFields.push(path.join('.'));
    }
  }
  return { columns, selectableFields };
}

/** Reports `@column` and `@selectable` on fields that have no single scalar value to show or match. */
export function reportUnfitMarkedFields({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  const reached = new Set(types.filter(isKind).flatMap((kind) => fieldsWithPaths(kind).map(({ field }) => field)));
  for (const field of types.flatMap(({ fields }) => fields)) {
    const { column, selectable, value, place } = field;
    if ((!column && !selectable) || value.shape.kind === 'unreadable') continue;
    const type = columnType(value);
    if (!reached.has(field)) report(place, `@${column ? 'column' : 'selectable'} cannot be inside a list or a map`);
    if (column && !type) report(place, '@column applies only to a string, a number or a boolean');
    if (selectable && (!type || type === 'number')) {
      report(place, '@selectable applies only to a string, an integer or a boolean');
    }
  }
}
