import { fieldError, type FieldError } from '../errors/field-errors.js';

/** Each check returns what is wrong with a name, in Kubernetes' words: nothing, if it is fine. */
export type NameCheck = (name: string) => string[];

/** A DNS label, a label's value, or its key without the prefix. */
export const MAX_LABEL_LENGTH = 63;
/** A DNS subdomain, which most objects' names are. */
const MAX_SUBDOMAIN_LENGTH = 253;

const LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const LETTER_LABEL = '[a-z]([-a-z0-9]*[a-z0-9])?';
const NAME = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';
const ALPHANUMERIC_ENDS = 'must start and end with an alphanumeric character';
const NAME_RULE = `consist of alphanumeric characters, '-', '_' or '.', and ${ALPHANUMERIC_ENDS}`;

const whole = (pattern: string): RegExp => new RegExp(`^${pattern}$`);
const [IS_LABEL, IS_LETTER_LABEL, IS_NAME] = [whole(LABEL), whole(LETTER_LABEL), whole(NAME)];
const isSubdomain = (text: string): boolean => text.split('.').every((label) => IS_LABEL.test(label));

const explain = (rule: string, pattern: string, ...examples: string[]): string =>
  `${rule} (e.g. ${examples.map((example) => `'${example}', `).join(' or ')}regex used for validation is '${pattern}')`;

const PROBLEMS = {
  label: explain(
    `a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and ${ALPHANUMERIC_ENDS}`,
    LABEL,
    'my-name',
    '123-abc',
  ),
  subdomain: explain(
    `a lowercase RFC 1123 subdomain must consist of lower case alphanumeric characters, '-' or '.', and ${ALPHANUMERIC_ENDS}`,
    `${LABEL}(\\.${LABEL})*`,
    'example.com',
  ),
  letterLabel: explain(
    "a DNS-1035 label must consist of lower case alphanumeric characters or '-', start with an alphabetic character, and end with an alphanumeric character",
    LETTER_LABEL,
    'my-name',
    'abc-123',
  ),
  name: explain(`must ${NAME_RULE}`, NAME, 'MyName', 'my.name', '123-abc'),
  value: explain(`a valid label must be an empty string or ${NAME_RULE}`, `(${NAME})?`, 'MyValue', 'my_value', '12345'),
};

const unless = (holds: boolean, problem: string): string[] => (holds ? [] : [problem]);
const atMost = (max: number, text: string): string[] =>
  unless(Buffer.byteLength(text) <= max, `must be no more than ${max} characters`);

export const checkDnsLabel: NameCheck = (text) => [
  ...atMost(MAX_LABEL_LENGTH, text),
  ...unless(IS_LABEL.test(text), isSubdomain(text) ? 'must not contain dots' : PROBLEMS.label),
];
export const checkDnsSubdomain: NameCheck = (text) => [
  ...atMost(MAX_SUBDOMAIN_LENGTH, text),
  ...unless(isSubdomain(text), PROBLEMS.subdomain),
];
export const checkDns1035Label: NameCheck = (text) => [
  ...atMost(MAX_LABEL_LENGTH, text),
  ...unless(IS_LETTER_LABEL.test(text), PROBLEMS.letterLabel),
];
export const checkLabelValue: NameCheck = (text) => [
  ...atMost(MAX_LABEL_LENGTH, text),
  ...unless(text === '' || IS_NAME.test(text), PROBLEMS.value),
];

/** A label's key, an annotation's key or a finalizer: `name` or `example.com/name`. */
export const checkQualifiedName: NameCheck = (text) => {
  const [first = '', second, third] = text.split('/', 3);
  if (third !== undefined) {
    return [
      `a qualified name ${PROBLEMS.name} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
    ];
  }
  const name = second ?? first;
  const ofPrefix = second === undefined ? [] : first === '' ? ['must be non-empty'] : checkDnsSubdomain(first);
  const ofName = [
    ...unless(name !== '', 'must be non-empty'),
    ...atMost(MAX_LABEL_LENGTH, name),
    ...unless(IS_NAME.test(name), PROBLEMS.name),
  ];
  return [...ofPrefix.map((problem) => `prefix part ${problem}`), ...ofName.map((problem) => `name part ${problem}`)];
};

/** A prefix may end in a dash. Kubernetes puts a letter in place of that and of the byte before it. */
export const asPrefix =
  (check: NameCheck): NameCheck =>
  (text) =>
    check(text.length > 1 && text.endsWith('-') ? `${Buffer.from(text).subarray(0, -2).toString()}a` : text);

/** Whether a name could stand as one segment of a URL's path. */
export const isPathSegment = (name: string): boolean => !['', '.', '..'].includes(name) && !/[/%]/.test(name);

/** The name of a field manager. */
const MAX_MANAGER_BYTES = 128;
const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu;

export const validateFieldManager = (name: string, field: string): FieldError[] => [
  ...(Buffer.byteLength(name) > MAX_MANAGER_BYTES ? [fieldError.tooLong(field, MAX_MANAGER_BYTES)] : []),
  ...(name.search(UNPRINTABLE) < 0 ? [] : [fieldError.invalid(field, name, 'must hold only printable characters')]),
];

/** A client that gives no name goes by its product's: `kubectl/v1.34` is `kubectl`. Takes the header as Node gives it. */
export function managerFromUserAgent(header: string): string {
  const [product = ''] = Buffer.from(header, 'latin1').toString().split('/', 1);
  const printable = product.replace(UNPRINTABLE, '');
  if (Buffer.byteLength(printable) <= MAX_MANAGER_BYTES) return printable;
  const { read } = new TextEncoder().encodeInto(printable, new Uint8Array(MAX_MANAGER_BYTES));
  return printable.slice(0, read);
}
