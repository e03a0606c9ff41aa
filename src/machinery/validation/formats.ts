const DATE_TIME =
  /^(\d{4}-\d{2}-\d{2})T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)$/;

/** Python has no year 0, and Go cannot write the year 10000. */
const [FIRST_MOMENT, LAST_MOMENT] = [Date.parse('0001-01-01T00:00:00Z'), Date.parse('9999-12-31T23:59:59.999Z')];
/** Rust's jiff stops there, so that a time can be shown in any zone. */
const LAST_METADATA_MOMENT = Date.parse('9999-12-30T22:00:00Z');
/** Rust's base64 refuses bits that are set in the padding. */
const BASE64 = /^[A-Za-z0-9+/]*(?:[AQgw]==|[AEIMQUYcgkosw048]=)?$/;

const DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** Date.parse takes the 30th of February for a day in March. */
function isDate(text: string): boolean {
  if (!/^(?!0000)\d{4}-\d{2}-\d{2}$/.test(text)) return false;
  const [year, month, day] = [Number(text.slice(0, 4)), Number(text.slice(5, 7)), Number(text.slice(8))];
  const isLeapDay = month === 2 && day === 29 && year % (year % 100 === 0 ? 400 : 4) === 0;
  return isLeapDay || (day >= 1 && day <= (DAYS_IN_MONTH[month - 1] ?? 0));
}

function isTimeUpTo(last: number, text: string): boolean {
  const time = isDate(DATE_TIME.exec(text)?.[1] ?? '') ? Date.parse(text) : NaN;
  return time >= FIRST_MOMENT && time <= last;
}

export const isDateTime = (text: string): boolean => isTimeUpTo(LAST_MOMENT, text);

/** Every client decodes metadata, whatever it knows of the kind. */
export const isMetadataTime = (text: string): boolean => isTimeUpTo(LAST_METADATA_MOMENT, text);

const STRING_FORMATS = new Map<string, (text: string) => boolean>([
  ['date-time', isDateTime],
  ['date', isDate],
  ['byte', (text) => text.length % 4 === 0 && BASE64.test(text)],
  ['uuid', (text) => /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i.test(text)],
]);

/** As in OpenAPI, a format that is not known here only documents the field. */
export const hasFormat = (format: string, text: string): boolean => STRING_FORMATS.get(format)?.(text) ?? true;
