import { coreNode } from '../../core/schemas.js';
import { isList, isRecord, ownValue } from '../../machinery/json.js';
import { fieldTypeProblem } from '../../machinery/managed-fields/field-types.js';
import { metaDefinitions } from '../../machinery/meta/generated/schemas.js';
import { SchemaNode } from '../../machinery/scheme/schema.js';
import { validateValue } from '../../machinery/validation/schema-validator.js';
import { structuralSchema } from '../emit/crds.js';
import { fieldNamed, type Field, type ObjectType, type TypeSet, type Value } from '../model.js';
import type { Report } from '../problems.js';
import { memberOf } from './unions.js';

/** Reports each default that its own field would refuse, or that never finishes. */
export function reportBadDefaults({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  for (const type of types) {
    for (const field of type.fields.filter((candidate) => candidate.default !== undefined)) {
      for (const fault of faultsOf(field, type))
        report(field.place, `the @default of ${type.name}.${field.name} does not fit: ${fault}`);
    }
  }
}

function faultsOf(field: Field, owner: ObjectType): string[] {
  const faults: string[] = [];
  const it = withDefaults(field.default, field.value, { path: 'it', defaulting: [field], faults });
  if (faults.length > 0) return faults;
  const { place, spell } = owner;
  const holder = { name: '', place, spell, inline: false, rules: {}, envelope: [], fields: [{ ...field, name: 'it' }] };
  const errors = validateValue(new SchemaNode(structuralSchema(holder), metaDefinitions), { it });
  return errors.map(
    ({ field: path, message }) =>
      /\bit\S* in body .*/.exec(message)?.[0].replace(' in body', '') ?? `${path}: ${message}`,
  );
}

interface Where {
  readonly path: string;
  /** The fields whose defaults led here. */
  readonly defaulting: readonly Field[];
  readonly faults: string[];
}

const inside = (where: Where, step: string): Where => ({ ...where, path: where.path + step });

/** The value as validation would meet it. */
function withDefaults(json: unknown, { shape }: Value, where: Where): unknown {
  if (shape.kind === 'list' && isList(json)) {
    return json.map((item, index) => withDefaults(item, shape.element, inside(where, `[${index}]`)));
  }
  const misfit = shape.kind === 'CoreValue' ? fieldTypeProblem(coreNode(shape.name), json) : undefined;
  if (misfit !== undefined) where.faults.push(where.path + misfit);
  if (!isRecord(json)) return json;
  if (shape.kind === 'object') return withFieldDefaults(json, shape.type, where);
  if (shape.kind !== 'map') return json;
  const entries = Object.entries(json);
  return Object.fromEntries(
    entries.map(([key, item]) => [key, withDefaults(item, shape.element, inside(where, `.${key}`))]),
  );
}

function withFieldDefaults(json: Record<string, unknown>, type: ObjectType, where: Where): object {
  const unknown = type.rules.preserveUnknownFields ? [] : Object.keys(json).filter((key) => !fieldNamed(type, key));
  where.faults.push(...unknown.map((key) => `${where.path}.${key} is not a field of ${type.name}`));
  const member = memberOf(type, json);
  const fields = type.fields.flatMap((field) => {
    const [given, within] = [ownValue(json, field.name), inside(where, `.${field.name}`)];
    if (given !== undefined) return [[field.name, withDefaults(given, field.value, within)] as const];
    if (field.default === undefined || member?.fields.includes(field.name) === false) return [];
    const defaulting = [...where.defaulting, field];
    if (!where.defaulting.includes(field))
      return [[field.name, withDefaults(field.default, field.value, { ...within, defaulting })] as const];
    where.faults.push(`${within.path} would be defaulted again, without end`);
    return [];
  });
  return { ...json, ...Object.fromEntries(fields) };
}
