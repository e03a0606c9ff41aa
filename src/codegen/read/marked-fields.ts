import type { FieldColumn, ScalePaths } from '../../machinery/scheme/kind.js';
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
  if (shape.kind === 'IntOrString') return 'string';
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

/** Undefined if the kind has no scale subresource. */
export function scalePathsOf(kind: ObjectType, report: Report): ScalePaths | undefined {
  const paths: Partial<Record<keyof ScalePaths, readonly string[]>> = {};
  for (const {
    field: { scale: role, value, place },
    path,
  } of fieldsWithPaths(kind)) {
    if (role === undefined) continue;
    const [type, isInStatus] = [role === 'selector' ? 'string' : 'integer', path[0] === 'status'];
    if (columnType(value) !== type)
      report(place, `@scale ${role} applies only to ${type === 'string' ? 'a string' : 'an integer'}`);
    if (role === 'replicas' && isInStatus) report(place, '@scale replicas cannot be in the status');
    if (paths[role]) report(place, `${kind.name} already has a field marked @scale ${role}`);
    paths[role] = path;
  }
  const { replicas, current, selector } = paths;
  if (!replicas && (current ?? selector)) report(kind.place, `${kind.name} needs a field marked @scale replicas`);
  return replicas && { replicas, current, selector };
}

/** Reports `@column` and `@selectable` on fields that have no single scalar value to show or match. */
export function reportInvalidMarkedFields({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  const reached = new Set(types.filter(isKind).flatMap((kind) => fieldsWithPaths(kind).map(({ field }) => field)));
  for (const field of types.flatMap(({ fields }) => fields)) {
    const { column, selectable, scale, value, place } = field;
    if (scale && !reached.has(field)) report(place, '@scale cannot be inside a list or a map');
    if ((!column && !selectable) || value.shape.kind === 'unreadable') continue;
    const type = columnType(value);
    if (!reached.has(field)) report(place, `@${column ? 'column' : 'selectable'} cannot be inside a list or a map`);
    if (column && !type) report(place, '@column applies only to a string, a number or a boolean');
    if (selectable && (!type || type === 'number' || value.shape.kind === 'IntOrString')) {
      report(place, '@selectable applies only to a string, an integer or a boolean');
    }
  }
}
