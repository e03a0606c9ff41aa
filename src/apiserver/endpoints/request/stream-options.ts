import { fieldError, invalid, type FieldError } from '../../machinery/errors/field-errors.js';
import type { QueryParameter, QueryParameters, QueryValues } from '../../registry/subresources/query.js';
import type { Call } from '../../registry/verbs.js';
import { booleanParameter, integerParameter } from './query.js';

/** Throws 400 for a value of the wrong type, and 422 for those out of bounds. */
export function streamQuery(parameters: QueryParameters, query: URLSearchParams, { codec, name }: Call): QueryValues {
  const declared = Object.entries(parameters);
  const values = Object.fromEntries(declared.map(([key, parameter]) => [key, valueOf(query, key, parameter)]));
  const errors = declared.flatMap(([key, parameter]) => boundErrors(key, values[key], parameter));
  if (errors.length > 0) throw invalid(codec.kind, name, errors);
  return values;
}

function valueOf(query: URLSearchParams, key: string, { type }: QueryParameter): QueryValues[string] {
  switch (type) {
    case 'boolean':
      return booleanParameter(query, key) ?? false;
    case 'integer':
      return integerParameter(query, key);
    case 'string':
      return query.get(key) ?? undefined;
  }
}

function boundErrors(key: string, value: QueryValues[string], parameter: QueryParameter): FieldError[] {
  if (parameter.type !== 'integer' || typeof value !== 'number') return [];
  const { minimum = -Infinity, maximum = Infinity } = parameter;
  if (value < minimum) return [fieldError.invalid(key, value, `must be greater than or equal to ${minimum}`)];
  if (value > maximum) return [fieldError.invalid(key, value, `must be less than or equal to ${maximum}`)];
  return [];
}
