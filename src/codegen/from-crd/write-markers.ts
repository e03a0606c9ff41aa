// The reverse of read/markers.ts: a schema's keywords as markers.
import type { PrinterColumn } from '../../machinery/scheme/crd.js';
import type { Schema, ValidationRule } from '../../machinery/scheme/schema.js';
import { isCondition } from '../read/conditions.js';
import { CEL_STRING } from '../read/markers.js';

type Refuse = (text: string) => void;

/** On one line, with spaces to wrap it at. */
export const jsonText = (value: unknown): string =>
  JSON.stringify(value, null, 1).replace(/(\[?)\n *(\]?)/g, (_, open: string, close: string) => open + close || ' ');

export const oneLine = (text: string): string => text.trim().replace(/\s*[\r\n]\s*/g, ' ');

const LENGTHS = ['minLength', 'maxLength', 'pattern'] as const;
const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'exclusiveMaximum', 'multipleOf'] as const;
const [ITEMS, PROPERTIES] = [['minItems', 'maxItems'] as const, ['minProperties', 'maxProperties'] as const];
const JUNCTORS = ['allOf', 'anyOf', 'oneOf', 'not'] as const;
const CONSTRAINTS = [...LENGTHS, ...BOUNDS, ...ITEMS, ...PROPERTIES, 'format', 'enum', 'required'] as const;

type Constraint = (typeof CONSTRAINTS)[number];

/** The constraints that have a marker on each type of value. */
const MARKED: Readonly<Record<NonNullable<Schema['type']>, readonly Constraint[]>> = {
  string: [...LENGTHS, 'format'],
  number: [...BOUNDS, 'format'],
  integer: [...BOUNDS, 'format'],
  boolean: [],
  array: ITEMS,
  object: PROPERTIES,
};

/** The schema must lack what its TypeScript type already says, such as an enum of strings. */
export function markersOf(schema: Schema, refuse: Refuse): string[] {
  const { type, 'x-kubernetes-list-type': listType, 'x-kubernetes-list-map-keys': keys } = schema;
  const marked: readonly Constraint[] = schema['x-kubernetes-int-or-string'] ? LENGTHS : type ? MARKED[type] : [];
  const given = CONSTRAINTS.filter((keyword) => schema[keyword] !== undefined);
  // Any other constraint holds just as well as a condition.
  const unmarked = given
    .filter((keyword) => !marked.includes(keyword))
    .map((keyword) => [keyword, schema[keyword]] as const);
  const allOf = [...(schema.allOf ?? []), ...(unmarked.length > 0 ? [Object.fromEntries(unmarked)] : [])];
  const conditions = JUNCTORS.flatMap((name) => {
    const value = name === 'allOf' ? allOf.length > 0 && allOf : schema[name];
    if (value && !isCondition({ [name]: value })) refuse(`its ${name} has a keyword or a format that @${name} lacks`);
    return value ? `@${name} ${jsonText(value)}` : [];
  });
  if (keys?.some((key) => /[\s,]/.test(key))) refuse('@listMapKeys cannot name a field with a space or a comma');
  return [
    ...given.filter((keyword) => marked.includes(keyword)).flatMap((keyword) => constraintMarker(keyword, schema)),
    ...(listType && listType !== 'atomic' ? [`@listType ${listType}`] : []),
    ...(keys ? [`@listMapKeys ${keys.join(' ')}`] : []),
    ...(schema['x-kubernetes-map-type'] === 'atomic' ? ['@mapType atomic'] : []),
    ...(schema['x-kubernetes-embedded-resource'] ? ['@embeddedResource'] : []),
    ...conditions,
    ...(schema['x-kubernetes-validations'] ?? []).map((rule) => ruleMarker(rule, refuse)),
  ];
}

function constraintMarker(keyword: Constraint, schema: Schema): string[] {
  const { minimum, maximum, pattern = '', format } = schema;
  switch (keyword) {
    case 'minimum':
      return [`@${schema.exclusiveMinimum ? 'exclusiveMinimum' : keyword} ${minimum}`];
    case 'maximum':
      return [`@${schema.exclusiveMaximum ? 'exclusiveMaximum' : keyword} ${maximum}`];
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return [];
    case 'pattern':
      return [`@pattern ${withVisibleSpaces(pattern)}`];
    default:
      return [`@${keyword} ${keyword === 'format' ? format : jsonText(schema[keyword])}`];
  }
}

/** A comment would lose a line break, and the spaces at either end. */
const withVisibleSpaces = (pattern: string): string =>
  pattern.replace(/\\?(\s)|\\./gs, (token, space: string | undefined, at: number) => {
    const isSafe = space === undefined || (space === ' ' && at > 0 && at + token.length < pattern.length);
    return isSafe ? token : `\\x{${space.charCodeAt(0).toString(16)}}`;
  });

/** Past this, a rule's message gets a line of its own. */
const RULE_COLUMNS = 110;

function ruleMarker(validation: ValidationRule, refuse: Refuse): string {
  const { rule, message, messageExpression, reason, fieldPath, optionalOldSelf } = validation;
  const parts = [`@rule ${celLine(rule, refuse)}`, ...(message ? [`// ${oneLine(message)}`] : [])];
  return [
    parts.join(parts.join().length > RULE_COLUMNS ? '\n' : ' '),
    messageExpression && `@messageExpression ${celLine(messageExpression, refuse)}`,
    reason && `@reason ${reason}`,
    fieldPath && `@fieldPath ${fieldPath}`,
    optionalOldSelf && '@optionalOldSelf',
  ]
    .filter(Boolean)
    .join('\n');
}

/** The same expression, without comments and line breaks. */
function celLine(source: string, refuse: Refuse): string {
  const line = source
    .replace(new RegExp(`${CEL_STRING}|(?:\\s|//[^\\n]*)+`, 'gis'), (token) =>
      /^\s*(?:[\r\n]|\/\/)/.test(token) ? ' ' : token,
    )
    .trim();
  if (/[\r\n]/.test(line)) refuse('a rule has a line break inside a string; write it as \\n');
  return line;
}

export const columnMarker = ({ name, jsonPath, type, priority, description }: PrinterColumn): string =>
  [
    `@printerColumn ${oneLine(name)} ${oneLine(jsonPath)}`,
    type !== 'string' && type,
    priority && 'wide',
    description?.trim() && `// ${oneLine(description)}`,
  ]
    .filter(Boolean)
    .join(' ');
