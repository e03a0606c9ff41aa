// The argument of `@allOf`, `@anyOf`, `@oneOf` and `@not`: JSON Schema that adds conditions and declares nothing.
import { isList, isRecord, ownValue } from '../../machinery/json.js';
import type { Schema } from '../../machinery/scheme/schema.js';
import { isKnownFormat } from '../../machinery/validation/formats.js';
import { patternProblem } from '../../machinery/validation/patterns.js';

type Check = (value: unknown) => boolean;

const isCount: Check = (value) => Number.isSafeInteger(value);
const isNumber: Check = (value) => typeof value === 'number';
const isBoolean: Check = (value) => typeof value === 'boolean';

export const isCondition = (value: unknown): value is Schema =>
  isRecord(value) && Object.entries(value).every(([keyword, given]) => ownValue(KEYWORDS, keyword)?.(given));

export const isConditionList = (value: unknown): value is Schema[] =>
  isList(value) && value.length > 0 && value.every(isCondition);

/** What a CRD allows there. */
const KEYWORDS: Readonly<Record<string, Check>> = {
  required: (value) => isList(value) && value.every((name) => typeof name === 'string'),
  properties: (value) => isRecord(value) && Object.values(value).every(isCondition),
  items: isCondition,
  enum: isList,
  format: (value) => typeof value === 'string' && isKnownFormat(value),
  pattern: (value) => typeof value === 'string' && patternProblem(value) === undefined,
  minimum: isNumber,
  maximum: isNumber,
  multipleOf: isNumber,
  exclusiveMinimum: isBoolean,
  exclusiveMaximum: isBoolean,
  minLength: isCount,
  maxLength: isCount,
  minItems: isCount,
  maxItems: isCount,
  minProperties: isCount,
  maxProperties: isCount,
  allOf: isConditionList,
  anyOf: isConditionList,
  oneOf: isConditionList,
  not: isCondition,
};
