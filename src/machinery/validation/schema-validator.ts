import { cause, fieldError, type FieldError, MAX_CAUSES, NO_FIELD, quote } from '../errors/field-errors.js';
import { isList, isRecord, ownValue } from '../json.js';
import type { Schema, SchemaNode } from '../scheme/schema.js';
import { memberFor, unionOf, type Union } from '../scheme/union.js';
import { fieldPath } from '../scheme/walk.js';
import { counterparts } from './correlation.js';
import { CUSTOM, isNearlyWhole } from './custom-dialect.js';
import { isKnownFormat } from './formats.js';
import type { Dialect, TypeMismatch } from './dialect.js';
import { repeatedKeys } from './list-keys.js';
import { TYPED } from './typed-dialect.js';

interface ValueOptions {
  /** The value before an update. What is as it was is not checked again. */
  readonly old?: unknown;
  /** Goes before the field of each error. Messages name a field from the value on, as Kubernetes' do. */
  readonly prefix?: string;
}

/** Checks a value against the keywords of its schema. It gives up after about MAX_CAUSES errors. */
export function validateValue(node: SchemaNode, value: unknown, { old, prefix = '' }: ValueOptions = {}): FieldError[] {
  const validation = new Validation(node.isCustom ? CUSTOM : TYPED, prefix);
  validation.check(node, value, old, '');
  if (validation.errors.length === 0) return [];
  return [...new Map(validation.errors.map((error) => [`${error.field} ${error.message}`, error])).values()];
}

const SURROGATE_PAIRS = /[\uD800-\uDBFF][\uDC00-\uDFFF]/g;

class Validation {
  readonly errors: FieldError[] = [];
  /** Grows with each check that applies. Of alternatives that all fail, the errors of the heaviest are reported. */
  #weight = 0;
  readonly #dialect: Dialect;
  readonly #prefix: string;

  constructor(dialect: Dialect, prefix: string) {
    this.#dialect = dialect;
    this.#prefix = prefix;
  }

  check(node: SchemaNode | undefined, value: unknown, old: unknown, path: string): void {
    if (node === undefined || value === undefined || this.errors.length >= MAX_CAUSES) return;
    const { schema, isCustom } = node;
    // A CRD may put bounds on the name.
    if (path === 'metadata' && !isCustom) return;
    if (old !== undefined && this.#dialect.isUnchanged(node, value, old)) return;
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.#should(path, String(value), 'be a finite number');
      return;
    }

    const mismatch = this.#dialect.typeMismatch(schema, value);
    this.#weight += weightOf(schema, value) - (mismatch ? 1 : 0);
    if (mismatch) this.#wrongType(path, mismatch);
    if (mismatch && !isCustom) return;

    if (value !== null) this.#checkConditions(node, value, path);
    if (typeof value === 'string') this.#checkString(node, value, path);
    else if (typeof value === 'number') this.#checkNumber(schema, value, path);
    else if (isList(value)) this.#checkList(node, value, old, path);
    else if (isRecord(value)) this.#checkRecord(node, value, old, path);

    const choices = schema.enum && this.#dialect.unmetChoices(schema.enum, value);
    if (choices === undefined) return;
    const why = `supported values: ${choices.map((choice) => this.#dialect.show(choice)).join(', ')}`;
    this.errors.push(
      cause('FieldValueNotSupported', this.#field(path), 'Unsupported value', this.#dialect.show(value), why),
    );
  }

  #checkString({ schema, isCustom }: SchemaNode, text: string, path: string): void {
    const { minLength = 0, maxLength = Infinity, pattern, format } = schema;
    const earlierErrors = this.errors.length;
    const mayBeOutside = text.length > maxLength || text.length < 2 * minLength;
    const characters = mayBeOutside ? text.replace(SURROGATE_PAIRS, '.').length : text.length;
    if (characters > maxLength) this.errors.push(fieldError.tooLong(this.#field(path), maxLength));
    else if (characters < minLength) this.#should(path, text, `be at least ${minLength} chars long`);
    else if (pattern !== undefined) this.#should(path, text, this.#dialect.patternDemand(pattern, text));

    if (format === undefined || (!isCustom && this.errors.length > earlierErrors)) return;
    const mismatch = this.#dialect.formatMismatch(format, text);
    if (mismatch) this.#wrongType(path, mismatch);
  }

  #checkNumber(schema: Schema, value: number, path: string): void {
    const { multipleOf, minimum, maximum, exclusiveMinimum = false, exclusiveMaximum = false } = schema;
    if (multipleOf !== undefined) {
      const { limit, text } = this.#dialect.bound(multipleOf, value);
      if (limit <= 0) this.#invalid(path, limit, `factor MultipleOf declared for ${path} must be positive: ${text}`);
      else if (!isMultiple(value, limit)) this.#should(path, value, `be a multiple of ${text}`);
    }
    if (minimum !== undefined && (value <= minimum || value <= Math.trunc(minimum))) {
      const { limit, text } = this.#dialect.bound(minimum, value);
      if (exclusiveMinimum && value <= limit) this.#should(path, value, `be greater than ${text}`);
      else if (value < limit) this.#should(path, value, `be greater than or equal to ${text}`);
    }
    if (maximum !== undefined && (value >= maximum || value >= Math.trunc(maximum))) {
      const { limit, text } = this.#dialect.bound(maximum, value);
      if (exclusiveMaximum && value >= limit) this.#should(path, value, `be less than ${text}`);
      else if (value > limit) this.#should(path, value, `be less than or equal to ${text}`);
    }
  }

  #checkList(node: SchemaNode, items: unknown[], old: unknown, path: string): void {
    const { minItems = 0, maxItems = Infinity } = node.schema;
    if (items.length < minItems) this.#should(path, items.length, `have at least ${minItems} items`);
    if (items.length > maxItems) this.errors.push(fieldError.tooMany(this.#field(path), items.length, maxItems));
    // A CRD looks for these in the whole object, or not at all.
    if (!node.isCustom) this.errors.push(...repeatedKeys(node, items, path));
    const counterpart = counterparts(node, old);
    items.forEach((item, index) => this.check(node.items, item, counterpart(item), `${path}[${index}]`));
  }

  #checkRecord(node: SchemaNode, record: Record<string, unknown>, old: unknown, path: string): void {
    const {
      required = [],
      minProperties = 0,
      maxProperties = Infinity,
      properties,
      additionalProperties,
    } = node.schema;
    for (const key of required) {
      if (ownValue(record, key) === undefined) this.errors.push(fieldError.required(this.#field(`${path}.${key}`)));
    }
    const keys = Object.keys(record);
    if (keys.length < minProperties) this.#should(path, keys.length, `have at least ${minProperties} properties`);
    if (keys.length > maxProperties)
      this.errors.push(fieldError.tooMany(this.#field(path), keys.length, maxProperties));
    for (const key of keys) {
      if (additionalProperties === false && this.errors.length < MAX_CAUSES) {
        this.#invalid(path, key, `${path}.${key} in body is a forbidden property`);
      }
      const below = properties ? fieldPath(path, key) : `${path}.${key}`;
      this.check(node.declared(key), record[key], isRecord(old) ? ownValue(old, key) : undefined, below);
    }
  }

  /** Nothing in a condition is ratcheted by itself, only the value that has it. */
  #checkConditions(node: SchemaNode, value: unknown, path: string): void {
    const { anyOf, oneOf, allOf, not } = node.schema;
    if (!(anyOf ?? oneOf ?? allOf ?? not)) return;
    const trial = (condition: Schema) => {
      const validation = new Validation(this.#dialect, this.#prefix);
      validation.check(node.condition(condition), value, undefined, path);
      return validation;
    };
    const holds = ({ errors }: Validation) => errors.length === 0;
    const heaviest = (trials: Validation[]) =>
      trials.reduce((best, next) => (next.#weight > best.#weight ? next : best));
    const fail = (demand: string) => this.#invalid('', '', `${quote(path)} must ${demand}`);

    if (anyOf?.length) {
      const trials = anyOf.map(trial);
      if (!trials.some(holds)) fail('validate at least one schema (anyOf)');
      this.#adopt(trials.find(holds) ?? heaviest(trials));
    }
    const union = node.isCustom ? undefined : unionOf(node.schema);
    if (union && isRecord(value)) this.#checkMember(union, node, value, path);
    else if (oneOf?.length) {
      const trials = oneOf.map(trial);
      const valid = trials.filter(holds);
      const found = valid.length === 0 ? 'none valid' : `${valid.length} valid alternatives`;
      if (valid.length !== 1) fail(`validate one and only one schema (oneOf). Found ${found}`);
      if (valid.length <= 1) this.#adopt(valid[0] ?? heaviest(trials));
    }
    if (allOf?.length) {
      const trials = allOf.map(trial);
      for (const each of trials) this.#adopt(each);
      if (!trials.every(holds)) fail(`validate all the schemas (allOf)${trials.some(holds) ? '' : '. None validated'}`);
    }
    if (not && holds(trial(not))) fail('not validate the schema (not)');
  }

  /** The verdict of a union's `oneOf`, in plainer words. A discriminator that names no member fails its own enum. */
  #checkMember(union: Union, node: SchemaNode, record: Record<string, unknown>, path: string): void {
    const member = memberFor(union, record);
    if (member === undefined) return;
    const when = `when ${union.discriminator} is ${quote(record[union.discriminator])}`;
    for (const key of Object.keys(node.schema.properties ?? {})) {
      const [isSet, field] = [ownValue(record, key) !== undefined, this.#field(`${path}.${key}`)];
      if (isSet && !member.fields.includes(key))
        this.errors.push(fieldError.forbidden(field, `may not be set ${when}`));
      if (isSet || !member.required.includes(key) || node.schema.required?.includes(key)) continue;
      this.errors.push(fieldError.required(field, `must be set ${when}`));
    }
  }

  #adopt(trial: Validation): void {
    this.errors.push(...trial.errors);
    this.#weight += trial.#weight;
  }

  #field(path: string): string {
    const own = path.replace(/^\./, '');
    return (own ? fieldPath(this.#prefix, own) : this.#prefix) || NO_FIELD;
  }

  #invalid(path: string, value: unknown, why: string, reason = 'FieldValueInvalid'): void {
    this.errors.push(cause(reason, this.#field(path), 'Invalid value', this.#dialect.show(value), why));
  }

  #should(path: string, value: unknown, demand: string | undefined): void {
    if (demand !== undefined) this.#invalid(path, value, `${path} in body should ${demand}`);
  }

  #wrongType(path: string, { expected, found }: TypeMismatch): void {
    this.#invalid(path, found, `${path} in body must be of type ${expected}`, 'FieldValueTypeInvalid');
  }
}

const isMultiple = (value: number, factor: number): boolean =>
  Number.isInteger(value) && Number.isInteger(factor)
    ? value % factor === 0
    : isNearlyWhole(factor < 1 ? (1 / factor) * value : value / factor);

/** The number of steps that Kubernetes' validator takes on a value of the right type, its members aside. */
function weightOf({ type, format }: Schema, value: unknown): number {
  if (value === null) return 1;
  const isFormatted = format !== undefined && isKnownFormat(format);
  const common = type !== undefined || isFormatted ? 6 : 4;
  if (typeof value === 'string') return common + (isFormatted ? 2 : 1);
  return common + (typeof value === 'number' || isList(value) ? 2 : isRecord(value) ? 1 : 0);
}
