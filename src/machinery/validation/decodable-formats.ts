// Clients decode three formats into types of their own, and one value that fails to decode fails a whole list. So a
// typed API takes in those only what every client can read, though a CRD is more lenient.
import { isDate } from './formats.js';

const DATE_TIME =
  /^(\d{4}-\d{2}-\d{2})T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

/** Python has no year 0, and Go cannot write the year 10000. */
const [FIRST_MOMENT, LAST_MOMENT] = [Date.parse('0001-01-01T00:00:00Z'), Date.parse('9999-12-31T23:59:59.999Z')];
/** Rust's jiff stops there, so that a time can be shown in any zone. */
const LAST_METADATA_MOMENT = Date.parse('9999-12-30T22:00:00Z');
/** Rust's base64 refuses bits that are set in the padding. */
const BASE64 = /^[A-Za-z0-9+/]*(?:[AQgw]==|[AEIMQUYcgkosw048]=)?$/;

const isDateFromYearOne = (text: string): boolean => isDate(text) && !text.startsWith('0000');

function isTimeUpTo(last: number, text: string): boolean {
  const time = isDateFromYearOne(DATE_TIME.exec(text)?.[1] ?? '') ? Date.parse(text) : NaN;
  return time >= FIRST_MOMENT && time <= last;
}

export const isDateTime = (text: string): boolean => isTimeUpTo(LAST_MOMENT, text);

/** Every client decodes metadata, whatever it knows of the kind. */
export const isMetadataTime = (text: string): boolean => isTimeUpTo(LAST_METADATA_MOMENT, text);

const DECODERS = new Map<string, (text: string) => boolean>([
  ['date-time', isDateTime],
  ['date', isDateFromYearOne],
  ['byte', (text) => text.length % 4 === 0 && BASE64.test(text)],
]);

/** Undefined for a format that clients leave as text. */
export const isDecodable = (format: string, text: string): boolean | undefined => DECODERS.get(format)?.(text);
