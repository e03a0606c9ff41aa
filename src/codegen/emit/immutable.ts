// `@immutable` is written as rules in CEL, so that this server and kube-apiserver enforce the very same thing.
import { escapeName } from '../../cel/index.js';
import type { ValidationRule } from '../../machinery/scheme/schema.js';
import type { Field, ObjectType } from '../model.js';

const message = 'field is immutable';

/** On the field itself. It runs only where there is both an old value and a new one. */
export const UNCHANGED: ValidationRule = { rule: 'self == oldSelf', message };

/** On what holds immutable fields: none may come or go, neither by itself nor with an optional object around it. */
export const presenceRules = (type: ObjectType): ValidationRule[] =>
  type.fields
    .filter(({ optional }) => optional)
    .flatMap((field) => immutablePaths(field, [type]))
    .map((path) => ({
      // While the outermost field stays, the rules of its own type speak.
      rule: [...new Set([path.slice(0, 1), path].map(staysAsItIs))].join(' || '),
      message,
      fieldPath: path.map((name) => (/^[\w-]+$/.test(name) ? `.${name}` : `['${name}']`)).join(''),
    }));

/** The paths from a field to the outermost immutable ones at or below it. Items of lists and maps may come and go. */
function immutablePaths({ name, value }: Field, enclosing: readonly ObjectType[]): string[][] {
  const { shape, rules } = value;
  if (rules.immutable) return [[name]];
  if (shape.kind !== 'object' || enclosing.filter((type) => type === shape.type).length > 1) return [];
  const below = shape.type.fields.flatMap((field) => immutablePaths(field, [...enclosing, shape.type]));
  return below.map((path) => [name, ...path]);
}

const staysAsItIs = (path: readonly string[]): string => `${isPresent('self', path)} == ${isPresent('oldSelf', path)}`;

function isPresent(variable: string, path: readonly string[]): string {
  const names = path.map((name) => escapeName(name) ?? name);
  return names.length === 1 ? `has(${variable}.${names.join()})` : `${[variable, ...names].join('.?')}.hasValue()`;
}
