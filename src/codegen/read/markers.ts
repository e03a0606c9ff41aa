import { compileJsonPath } from '../../machinery/columns/json-path.js';
import type { JsonValue } from '../../machinery/meta/scalars.js';
import type { PrinterColumn } from '../../machinery/scheme/crd.js';
import type { ValidationRule } from '../../machinery/scheme/schema.js';
import { FORMAT_NAMES, isKnownFormat } from '../../machinery/validation/formats.js';
import { patternProblem } from '../../machinery/validation/patterns.js';
import type { Field, KindNames, Rules } from '../model.js';
import { isCondition, isConditionList } from './conditions.js';

/** Markers that add to the `@rule` above them. */
export const RULE_OPTIONS = ['messageExpression', 'reason', 'fieldPath', 'optionalOldSelf'] as const;

export const REPEATABLE: readonly (keyof Markers)[] = ['rule', 'printerColumn'];

export const NUMBER_FORMATS = ['int32', 'int64', 'float', 'double'];

/** A string in CEL: raw or not, in single or triple quotes. */
export const CEL_STRING = /\bb?r("{3}|'{3}|"|').*?\1|("{3}|'{3}|"|')(?:\\.|[^\\])*?\2/is.source;

export interface Markers
  extends
    Rules,
    Partial<KindNames>,
    Pick<ValidationRule, (typeof RULE_OPTIONS)[number]>,
    Pick<Field, 'column' | 'selectable' | 'scale' | 'protobuf'> {
  group?: string;
  scope?: 'Namespaced' | 'Cluster';
  storageVersion?: true;
  deprecated?: string;
  printerColumn?: readonly PrinterColumn[];
}

/** What a comment stands on, as an error message names it. */
export type Site =
  'the top of hub/types.ts' | 'a hub kind' | "a version's kind" | "a lone version's kind" | 'a type' | 'a field';

interface Syntax<T> {
  readonly sites: readonly Site[];
  readonly expects: string;
  /** Undefined for an argument that is not what the marker expects. */
  readonly parse: (argument: string) => T | undefined;
}
type Argument<T> = Omit<Syntax<T>, 'sites'>;

const LABEL = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
const DOMAIN = /^(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+$/;
/** It travels in a Warning header. The length is what a CRD allows. */
const WARNING = /^\P{C}{0,256}$/u;

const matching = (pattern: RegExp, expects: string): Argument<string> => ({
  expects,
  parse: (text) => (pattern.test(text) ? text : undefined),
});

const oneOf = <const T extends string>(...choices: T[]): Argument<T> => ({
  expects: choices.join(' or '),
  parse: (text) => choices.find((choice) => choice === text),
});

const several = (pattern: RegExp, expects: string): Argument<string[]> => ({
  expects,
  parse(text) {
    const words = text.split(/[\s,]+/);
    return words.every((word) => pattern.test(word)) && new Set(words).size === words.length ? words : undefined;
  },
});

const numeric = (accept: (value: number) => boolean, expects: string): Argument<number> => ({
  expects,
  parse: (text) => (text !== '' && accept(Number(text)) ? Number(text) : undefined),
});

function unlessThrown<T>(attempt: () => T): T | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

const flag: Argument<true> = { expects: 'nothing after it', parse: (text) => text === '' || undefined };
const number = numeric(Number.isFinite, 'a number');
const positive = numeric((value) => Number.isFinite(value) && value > 0, 'a number above 0');
const count = numeric((value) => Number.isSafeInteger(value) && value >= 0, 'a whole number, 0 or more');
const fieldNumber = numeric(
  (value) => Number.isInteger(value) && value >= 1 && value < 2 ** 29 && (value < 19_000 || value > 19_999),
  'a whole number from 1 to 536870911, outside 19000 to 19999',
);
const label = matching(LABEL, 'a name of lower-case letters, digits and dashes');
const labels = several(LABEL, 'distinct names of lower-case letters, digits and dashes');

const json: Argument<JsonValue> = {
  expects: 'JSON, with strings in double quotes',
  // eslint-disable-next-line @typescript-eslint/no-unsafe-type-assertion -- JSON.parse returns nothing else
  parse: (text) => unlessThrown(() => JSON.parse(text) as JsonValue),
};

const regularExpression: Argument<string> = {
  expects: 'a regular expression',
  parse(text) {
    const compiles = patternProblem(text) === undefined || unlessThrown(() => new RegExp(text, 'u'));
    return text !== '' && compiles ? text : undefined;
  },
};

const format: Argument<string> = {
  expects: `one of ${[...FORMAT_NAMES, ...NUMBER_FORMATS].join(', ')}`,
  parse: (text) => (isKnownFormat(text) || NUMBER_FORMATS.includes(text) ? text : undefined),
};

const jsonWhere = <T>(fits: (value: unknown) => value is T, expects: string): Argument<T> => ({
  expects: `${expects} in JSON, with only the keywords that a CRD allows there, such as required, properties and enum`,
  parse(text) {
    const value: unknown = json.parse(text);
    return fits(value) ? value : undefined;
  },
});
const conditions = jsonWhere(isConditionList, 'a list of schemas');

const column: Argument<Field['column']> = {
  expects: 'a heading, then optionally the word wide',
  parse: (text) => (text === '' ? undefined : { name: text.replace(/ wide$/, ''), wide: text.endsWith(' wide') }),
};

const COLUMN_TYPES = ['string', 'integer', 'number', 'boolean', 'date'] as const;
const PRINTER_COLUMN = new RegExp(`^(.+?) (\\..*?)(?: (${COLUMN_TYPES.join('|')}))?( wide)?(?: // *(.+))?$`);

const printerColumn: Argument<Markers['printerColumn']> = {
  expects: 'a heading and a JSONPath, then optionally a type, the word wide, and // and a description',
  parse(text) {
    const [, name, jsonPath = '', typeName, wide, description] = PRINTER_COLUMN.exec(text) ?? [];
    // JSONPath would take a misspelt type for a step that finds nothing.
    if (name === undefined || / \w+$/.test(jsonPath) || !compileJsonPath(jsonPath)) return undefined;
    const type = COLUMN_TYPES.find((each) => each === typeName) ?? 'string';
    return [{ name, type, ...(description && { description }), ...(wide && { priority: 1 }), jsonPath }];
  },
};

/** The message is a comment in CEL, so it starts at the first `//` that is not in a string. */
const expression: Argument<Rules['rule']> = {
  expects: 'an expression in CEL, then optionally // and a message',
  parse(text) {
    const comment = [...text.matchAll(new RegExp(`${CEL_STRING}|//`, 'gis'))].find(([token]) => token === '//');
    const [source, message] = [text.slice(0, comment?.index).trim(), comment && text.slice(comment.index + 2).trim()];
    return source === '' ? undefined : [{ rule: source, ...(message && { message }) }];
  },
};

const KINDS: readonly Site[] = ['a hub kind', "a version's kind"];

const on = <T>(site: Site, argument: Argument<T>): Syntax<T> => ({ sites: [site], ...argument });
const rule = <T>(argument: Argument<T>): Syntax<T> => ({ sites: ['a field', 'a type'], ...argument });
const anywhere = <T>(argument: Argument<T>): Syntax<T> => ({ sites: ['a field', 'a type', ...KINDS], ...argument });

export const MARKERS: { readonly [Name in keyof Required<Markers>]: Syntax<Markers[Name]> } = {
  group: on('the top of hub/types.ts', matching(DOMAIN, 'a lower-case domain name with a dot in it')),

  scope: on('a hub kind', oneOf('Namespaced', 'Cluster')),
  plural: on('a hub kind', label),
  singular: on('a hub kind', label),
  shortNames: on('a hub kind', labels),
  categories: on('a hub kind', labels),

  storageVersion: on("a version's kind", flag),
  deprecated: on("a version's kind", matching(WARNING, 'at most 256 printable characters')),

  printerColumn: { sites: KINDS, ...printerColumn },

  column: on('a field', column),
  selectable: on('a field', flag),
  scale: on('a field', oneOf('replicas', 'current', 'selector')),
  protobuf: on('a field', fieldNumber),
  immutable: on('a field', flag),

  default: rule(json),
  minimum: rule(number),
  maximum: rule(number),
  exclusiveMinimum: rule(number),
  exclusiveMaximum: rule(number),
  multipleOf: rule(positive),
  minLength: rule(count),
  maxLength: rule(count),
  pattern: rule(regularExpression),
  minItems: rule(count),
  maxItems: rule(count),
  minProperties: rule(count),
  maxProperties: rule(count),
  format: rule(format),
  integer: rule(flag),
  listType: rule(oneOf('atomic', 'set', 'map')),
  listMapKeys: rule(several(/./, 'distinct field names')),
  mapType: rule(oneOf('atomic', 'granular')),
  patchStrategy: rule(oneOf('retainKeys')),
  embeddedResource: rule(flag),

  preserveUnknownFields: { sites: ['a type', ...KINDS], ...flag },
  allOf: anywhere(conditions),
  anyOf: anywhere(conditions),
  oneOf: anywhere(conditions),
  not: anywhere(jsonWhere(isCondition, 'a schema')),
  rule: anywhere(expression),
  messageExpression: anywhere(matching(/./, 'an expression in CEL')),
  reason: anywhere(oneOf('FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate')),
  fieldPath: anywhere(matching(/^[.[]/, 'a path such as .limits.cpu')),
  optionalOldSelf: anywhere(flag),
};

export const isMarkerName = (name: string): name is keyof Markers => Object.hasOwn(MARKERS, name);
