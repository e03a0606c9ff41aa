import { coreNode } from '../../core/schemas.js';
import { fieldTypeProblem } from '../../machinery/managed-fields/field-types.js';
import { validateValue } from '../../machinery/validation/schema-validator.js';
import { isList, isRecord, ownValue } from '../../machinery/json.js';
import { fieldNamed, type Field, type ObjectType, type Rules, type TypeSet, type Value } from '../model.js';
import type { Report } from '../problems.js';

const RFC_3339 = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

/** Reports each default that its own field would refuse, or that never finishes. */
export function reportBadDefaults({ types }: Pick<TypeSet, 'types'>, report: Report): void {
  for (const type of types) {
    for (const field of type.fields.filter((candidate) => candidate.default !== undefined)) {
      const faults = violations(field.default, field.value, { path: 'it', defaulting: [field] });
      for (const fault of faults)
        report(field.place, `the @default of ${type.name}.${field.name} does not fit: ${fault}`);
    }
  }
}

interface Where {
  readonly path: string;
  /** The fields whose defaults led here. */
  readonly defaulting: readonly Field[];
}

const inside = (where: Where, step: string): Where => ({ ...where, path: where.path + step });

function violations(json: unknown, { shape, rules }: Value, where: Where): string[] {
  const must = (demands: string[]) => demands.map((demand) => `${where.path} must ${demand}`);
  if ('choices' in shape && !shape.choices?.some((choice) => choice === json)) {
    return must([`be one of ${JSON.stringify(shape.choices)}`]);
  }
  switch (shape.kind) {
    case 'string':
      return must(typeof json === 'string' ? stringConstraints(json, rules) : ['be a string']);
    case 'number':
      return must(typeof json === 'number' && Number.isFinite(json) ? numberConstraints(json, rules) : ['be a number']);
    case 'IntOrString':
      if (typeof json === 'string') return must(stringConstraints(json, rules));
      return must(Number.isSafeInteger(json) ? [] : ['be a whole number or a string']);
    case 'boolean':
      return must(typeof json === 'boolean' ? [] : ['be true or false']);
    case 'list':
      if (!isList(json)) return must(['be a list']);
      return [
        ...must([...outside(json.length, rules, 'minItems', 'maxItems'), ...uniquenessConstraints(json, rules)]),
        ...json.flatMap((item, index) => violations(item, shape.element, inside(where, `[${index}]`))),
      ];
    case 'CoreValue':
      return coreViolations(json, shape.name, where);
    case 'JsonValue':
    case 'unreadable':
      return [];
    default: {
      if (!isRecord(json)) return must(['be an object']);
      const allRules = shape.kind === 'object' ? { ...shape.type.rules, ...rules } : rules;
      const sized = must(outside(Object.keys(json).length, allRules, 'minProperties', 'maxProperties'));
      if (shape.kind === 'object') return [...sized, ...fieldViolations(json, shape.type, where)];
      if (shape.kind !== 'map') return sized;
      const entries = Object.entries(json);
      return [...sized, ...entries.flatMap(([key, item]) => violations(item, shape.element, inside(where, `.${key}`)))];
    }
  }
}

function coreViolations(json: unknown, name: string, { path }: Where): string[] {
  const mistyped = fieldTypeProblem(coreNode(name), json);
  if (mistyped !== undefined) return [path + mistyped];
  return validateValue(coreNode(name), json, { prefix: path }).map(({ field, message }) => `${field}: ${message}`);
}

function fieldViolations(json: Record<string, unknown>, type: ObjectType, where: Where): string[] {
  const unknown = Object.keys(json).filter((key) => !fieldNamed(type, key));
  const declared = type.fields.flatMap((field) => {
    const given = ownValue(json, field.name);
    const within = inside(where, `.${field.name}`);
    if (given !== undefined) return violations(given, field.value, within);
    if (field.default === undefined) return field.optional ? [] : `${within.path} is required`;
    if (where.defaulting.includes(field)) return `${within.path} would be defaulted again, without end`;
    return violations(field.default, field.value, { ...within, defaulting: [...where.defaulting, field] });
  });
  return [...unknown.map((key) => `${where.path}.${key} is not a field of ${type.name}`), ...declared];
}

function stringConstraints(text: string, rules: Rules): string[] {
  const demands = outside(Array.from(text).length, rules, 'minLength', 'maxLength');
  if (rules.pattern && !new RegExp(rules.pattern, 'u').test(text)) demands.push(`match ${rules.pattern}`);
  if (rules.format === 'date-time' && !RFC_3339.test(text)) demands.push('be an RFC 3339 time');
  return demands;
}

function numberConstraints(number: number, rules: Rules): string[] {
  const demands = outside(number, rules, 'minimum', 'maximum');
  if (rules.integer && !Number.isSafeInteger(number)) demands.push('be a whole number');
  else if (rules.format === 'int32' && (number | 0) !== number) demands.push('fit in 32 bits');
  return demands;
}

function uniquenessConstraints(items: readonly unknown[], { listType = 'atomic', listMapKeys }: Rules): string[] {
  const keys = items.map((item) =>
    JSON.stringify(isRecord(item) ? (listMapKeys?.map((key) => item[key]) ?? item) : item),
  );
  return listType === 'atomic' || new Set(keys).size === items.length ? [] : ['hold no duplicates'];
}

type Bound = Extract<keyof Rules, `min${string}` | `max${string}`>;

function outside(size: number, rules: Rules, min: Bound, max: Bound): string[] {
  const { [min]: least = -Infinity, [max]: most = Infinity } = rules;
  if (size < least) return [`meet @${min} ${least}`];
  return size > most ? [`meet @${max} ${most}`] : [];
}
