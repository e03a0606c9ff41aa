import { quote } from '../errors/field-errors.js';
import { badRequest } from '../errors/status.js';
import { refuseLongSelector, type Requirement, type Selector } from './requirement.js';

export const NAME_FIELD = 'metadata.name';
export const NAMESPACE_FIELD = 'metadata.namespace';

/** A run of anything but commas, in which a backslash protects the next character. */
const TERMS = /(?:\\.?|[^,\\])+/gs;
const OPERATOR = /!=|==|=/;

/** Parses such as `metadata.name=a,spec.size!=b`. In a value, `\` escapes `,`, `=` and itself. Throws 400. */
export function parseFieldSelector(text: string): Selector {
  refuseLongSelector(text);
  return (text.match(TERMS) ?? []).flatMap(parseTerm);
}

function parseTerm(term: string): Requirement[] {
  const found = OPERATOR.exec(term);
  if (found === null) throw badRequest(`invalid field selector: ${quote(term)} has none of =, == and !=`);
  const key = term.slice(0, found.index);
  const value = unescape(term.slice(found.index + found[0].length));
  if (key === '' && value === '') return [];
  return [{ key, operator: found[0] === '!=' ? 'NotIn' : 'In', values: [value] }];
}

const unescape = (value: string): string =>
  value.replace(/\\.?|=/gs, (found) => {
    if (['\\\\', '\\,', '\\='].includes(found)) return found.slice(1);
    throw badRequest(
      `invalid field selector: in ${quote(value)}, write '\\', ',' and '=' with a backslash before them`,
    );
  });
