import { fieldError, type FieldError } from '../errors/field-errors.js';

/** Each check returns what is wrong with a name: nothing, if it is fine. */
type NameCheck = (name: string) => string[];

/** A DNS label, a label's value, or its key without the prefix. */
export const MAX_LABEL_LENGTH = 63;
/** A DNS subdomain, which most objects' names are. */
const MAX_SUBDOMAIN_LENGTH = 253;

const DNS_LABEL = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/;
const NAME_PART = /^[A-Za-z0-9](?:[-A-Za-z0-9_.]*[A-Za-z0-9])?$/;
const NAME_PART_RULE = "may hold only letters, digits, '-', '_' and '.', with a letter or a digit at each end";

const unless = (holds: boolean, problem: string): string[] => (holds ? [] : [problem]);
const atMost = (max: number, name: string): string[] =>
  unless(name.length <= max, `must be no more than ${max} characters`);

export const checkDnsLabel: NameCheck = (name) => [
  ...atMost(MAX_LABEL_LENGTH, name),
  ...unless(
    DNS_LABEL.test(name),
    "a lowercase RFC 1123 label may hold only a-z, 0-9 and '-', with a letter or a digit at each end",
  ),
];

export const checkDnsSubdomain: NameCheck = (name) => [
  ...atMost(MAX_SUBDOMAIN_LENGTH, name),
  ...unless(
    name.split('.').every((label) => DNS_LABEL.test(label)),
    "a lowercase RFC 1123 subdomain may hold only a-z, 0-9, '-' and '.', with a letter or a digit at each end of each part",
  ),
];

/** A label's key, an annotation's key or a finalizer: `name` or `example.com/name`. */
export const checkQualifiedName: NameCheck = (text) => {
  const [first = '', second, third] = text.split('/', 3);
  if (third !== undefined) return ["a qualified name has at most one '/', as in 'example.com/name'"];
  return second === undefined ? checkNamePart(first) : [...checkPrefixPart(first), ...checkNamePart(second)];
};

const checkPrefixPart: NameCheck = (prefix) =>
  (prefix === '' ? ['must be non-empty'] : checkDnsSubdomain(prefix)).map((problem) => `prefix part ${problem}`);

const checkNamePart: NameCheck = (name) =>
  [
    ...unless(name !== '', 'must be non-empty'),
    ...atMost(MAX_LABEL_LENGTH, name),
    ...unless(NAME_PART.test(name), NAME_PART_RULE),
  ].map((problem) => `name part ${problem}`);

export const checkLabelValue: NameCheck = (value) => [
  ...atMost(MAX_LABEL_LENGTH, value),
  ...unless(value === '' || NAME_PART.test(value), `a label's value ${NAME_PART_RULE}`),
];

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
