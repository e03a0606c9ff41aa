// The string formats that a CRD can name, each as lenient as it is in Kubernetes.
import { parseAddress } from '../go/address.js';
import { isMailAddress } from '../go/mail.js';
import { parseRequestUri, UrlError } from '../go/url.js';

type FormatCheck = (text: string) => boolean;

const matching =
  (pattern: RegExp): FormatCheck =>
  (text) =>
    pattern.test(text);

const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** Date.parse takes the 30th of February for a day in March. */
export function isDate(text: string): boolean {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  const [year, month, day] = [Number(text.slice(0, 4)), Number(text.slice(5, 7)), Number(text.slice(8))];
  const isLeapDay = month === 2 && day === 29 && year % (year % 100 === 0 ? 400 : 4) === 0;
  return isLeapDay || (day >= 1 && day <= (DAYS_IN_MONTH[month - 1] ?? 0));
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t', 2);
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/u.test(time);
}

const GO_DURATION_TERM = /(?:\d+(?:\.\d*)?|\.\d+)(?:[nuµμm]?s|m|h)/gy;
const HOUR = 3_600_000_000_000n;
const SPELLED_UNITS: readonly (readonly [RegExp, bigint])[] = [
  [/^(?:ns$|nano)/i, 1n],
  [/^(?:[uµ]s$|micro)/i, 1000n],
  [/^(?:ms$|milli)/i, 1_000_000n],
  [/^(?:s$|sec)/i, HOUR / 3600n],
  [/^(?:m$|min)/i, HOUR / 60n],
  [/^(?:hr?$|hour)/i, HOUR],
  [/^(?:d$|day)/i, 24n * HOUR],
  [/^(?:wk?$|week)/i, 7n * 24n * HOUR],
];

/** The sum of the terms such as `3 days` that are anywhere in the text. Undefined if there is none. */
export function spelledDurationNanos(text: string): bigint | undefined {
  let total: bigint | undefined;
  for (const [, amount = '', unit = ''] of text.matchAll(/(?<!\d)(\d+)[\t\n\f\r ]*([A-Za-zµ]+)/g)) {
    if (Number(amount) >= 2 ** 63) return undefined;
    const nanos = SPELLED_UNITS.find(([spelling]) => spelling.test(unit))?.[1];
    if (nanos !== undefined) total = BigInt.asIntN(64, (total ?? 0n) + BigInt(amount) * nanos);
  }
  return total;
}

/** Go's own form, or one that is spelled out. */
function isDuration(text: string): boolean {
  const unsigned = text.replace(/^[+-]/, '');
  if (unsigned === '0' || (unsigned !== '' && unsigned.replace(GO_DURATION_TERM, '') === '')) return true;
  return spelledDurationNanos(text) !== undefined;
}

function isUri(text: string): boolean {
  try {
    parseRequestUri(text);
    return true;
  } catch (error) {
    if (error instanceof UrlError) return false;
    throw error;
  }
}

const LONE_HOST_LABEL = /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u;
const HOST_LABEL = /^(?!-)[-\d\p{S}\p{L}]+(?<!-)$/u;

function isHostname(text: string): boolean {
  if (Buffer.byteLength(text) > 255) return false;
  const labels = text.split('.');
  if (labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  const last = labels.pop() ?? '';
  if (labels.length === 0) return LONE_HOST_LABEL.test(last);
  return /^\p{L}{2,}$/u.test(last) && labels.every((label) => HOST_LABEL.test(label));
}

/** Kubernetes goes on taking the leading zeros that Go has come to refuse. */
const parsePaddedAddress = (text: string) => parseAddress(text.replace(/(?<=^|[.:])0+(?=[\da-f])/gi, ''));

function isCidr(text: string): boolean {
  const [, address = '', prefix] = /^([^/]*)\/(\d+)$/.exec(text) ?? [];
  return Number(prefix) <= (parsePaddedAddress(address)?.bits ?? -1);
}

const MAC = /^(?:[\da-f]{2}([:-])(?:[\da-f]{2}\1){4,18}[\da-f]{2}|(?:[\da-f]{4}\.){2,9}[\da-f]{4})$/i;
const isMac: FormatCheck = (text) => MAC.test(text) && [12, 16, 40].includes(text.replace(/[:.-]/g, '').length);

const uuid = (version = '[\\da-f]', variant = '[\\da-f]'): FormatCheck =>
  matching(new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?${variant}[\\da-f]{3}-?[\\da-f]{12}$`, 'i'));

const checksum = (digits: string, term: (digit: number, index: number) => number): number =>
  Array.from(digits).reduce((sum, digit, index) => sum + term(digit === 'X' ? 10 : Number(digit), index), 0);

const isbnDigits = (text: string): string => text.replace(/[\t\n\f\r -]+/g, '');

const isIsbn10: FormatCheck = (text) =>
  /^\d{9}[\dX]$/.test(isbnDigits(text)) && checksum(isbnDigits(text), (digit, at) => digit * (at + 1)) % 11 === 0;

const isIsbn13: FormatCheck = (text) =>
  /^\d{13}$/.test(isbnDigits(text)) && checksum(isbnDigits(text), (digit, at) => digit * (at % 2 ? 3 : 1)) % 10 === 0;

const CARD_NUMBER =
  /^(?:4\d{12}(?:\d{3})?|5[1-5]\d{14}|6(?:011|5\d\d)\d{12}|3[47]\d{13}|3(?:0[0-5]|[68]\d)\d{11}|(?:2131|1800|35\d{3})\d{11})$/;

function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D+/g, '');
  const luhnTerm = (digit: number, at: number) =>
    (digits.length - at) % 2 === 0 ? 2 * digit - (digit > 4 ? 9 : 0) : digit;
  return CARD_NUMBER.test(digits) && checksum(digits, luhnTerm) % 10 === 0;
}

const COLOR_PART = '[\\t\\n\\f\\r ]*(?:[1-9]?\\d|1\\d\\d|2[0-4]\\d|25[0-5])[\\t\\n\\f\\r ]*';

/** By their names without dashes, as Kubernetes looks them up. */
const FORMATS = new Map<string, FormatCheck>([
  ['bsonobjectid', matching(/^[\da-f]{24}$/i)],
  ['byte', (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text)],
  ['cidr', isCidr],
  ['creditcard', isCreditCard],
  ['date', isDate],
  ['datetime', isDateTime],
  ['duration', isDuration],
  ['email', isMailAddress],
  ['hexcolor', matching(/^#?(?:[\da-f]{3}){1,2}$/i)],
  ['hostname', isHostname],
  ['ipv4', (text) => text.includes('.') && parsePaddedAddress(text) !== undefined],
  ['ipv6', (text) => parseAddress(text)?.bits === 128],
  ['isbn', (text) => isIsbn10(text) || isIsbn13(text)],
  ['isbn10', isIsbn10],
  ['isbn13', isIsbn13],
  ['mac', isMac],
  ['password', () => true],
  ['rgbcolor', matching(new RegExp(`^rgb\\(${COLOR_PART},${COLOR_PART},${COLOR_PART}\\)$`))],
  ['ssn', matching(/^\d{3}[- ]\d{2}[- ]\d{4}$/)],
  ['uri', isUri],
  ['uuid', uuid()],
  ['uuid3', uuid('3')],
  ['uuid4', uuid('4', '[89ab]')],
  ['uuid5', uuid('5', '[89ab]')],
]);

const checkFor = (format: string): FormatCheck | undefined => FORMATS.get(format.replaceAll('-', ''));

export const FORMAT_NAMES = [...FORMATS.keys()].map((name) => (name === 'datetime' ? 'date-time' : name));

/** Any other format only documents its field. */
export const isKnownFormat = (format: string): boolean => checkFor(format) !== undefined;

export const hasFormat = (format: string, text: string): boolean => checkFor(format)?.(text) ?? true;
