import { badRequest } from '../errors/status.js';

export type Operator = 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';

/** One term of a label or field selector. `a=b` is `In` with one value, and `a!=b` is `NotIn`. */
export interface Requirement {
  readonly key: string;
  readonly operator: Operator;
  readonly values: readonly string[];
}

/** All of its requirements must hold, so an empty one selects everything. */
export type Selector = readonly Requirement[];

/** A label or field selector. It fits a set of a thousand values of full length. */
const MAX_SELECTOR_LENGTH = 64 * 1024;

export function refuseLongSelector(text: string): void {
  if (text.length > MAX_SELECTOR_LENGTH) {
    throw badRequest(`a selector may have at most ${MAX_SELECTOR_LENGTH} characters, and this one has ${text.length}`);
  }
}

const INTEGER = /^[+-]?\d{1,19}$/;

export const isInteger = (text: string): boolean =>
  INTEGER.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);

/** `value` is undefined where the object has no such key. */
export function satisfies({ operator, values }: Requirement, value: string | undefined): boolean {
  switch (operator) {
    case 'In':
      return value !== undefined && values.includes(value);
    case 'NotIn':
      return value === undefined || !values.includes(value);
    case 'Exists':
      return value !== undefined;
    case 'DoesNotExist':
      return value === undefined;
    case 'Gt':
      return value !== undefined && isInteger(value) && values.every((bound) => BigInt(value) > BigInt(bound));
    case 'Lt':
      return value !== undefined && isInteger(value) && values.every((bound) => BigInt(value) < BigInt(bound));
  }
}

/** The one value that a selector allows for a key, if it allows only one. */
export const pinnedValue = (selector: Selector, key: string): string | undefined =>
  selector.find((term) => term.key === key && term.operator === 'In' && term.values.length === 1)?.values[0];
