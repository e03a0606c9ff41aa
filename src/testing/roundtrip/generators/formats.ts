import fc from 'fast-check';
import { toTime } from '../../../machinery/meta/scalars.js';

const moments = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
const zones = fc.constantFrom('Z', '+05:30', '-08:00');

const matching = (pattern: RegExp) => () => fc.stringMatching(pattern);
const oneOf =
  (...samples: string[]) =>
  () =>
    fc.constantFrom(...samples);

/** By their names without dashes. Those with a checksum are a few that have the right one. */
const FORMATS = new Map<string, () => fc.Arbitrary<string>>([
  ['bsonobjectid', matching(/^[0-9a-f]{24}$/)],
  ['cidr', () => fc.tuple(fc.oneof(fc.ipV4(), fc.ipV6()), fc.nat(32)).map((parts) => parts.join('/'))],
  ['creditcard', oneOf('4111111111111111', '5500 0000 0000 0004', '378282246310005')],
  ['date', () => moments.map((moment) => moment.toISOString().slice(0, 10))],
  [
    'datetime',
    () =>
      fc.oneof(
        moments.map(toTime),
        fc.tuple(moments, zones).map(([moment, zone]) => moment.toISOString().replace('Z', zone)),
      ),
  ],
  ['duration', matching(/^(0|-?([0-9]{1,3}(\.[0-9])?(ns|us|ms|s|m|h)){1,3})$/)],
  ['email', matching(/^[a-z0-9+_]{1,9}@[a-z]{1,9}\.[a-z]{2,4}$/)],
  ['hexcolor', matching(/^#?([0-9a-fA-F]{3}){1,2}$/)],
  ['hostname', matching(/^([a-z0-9]{1,9}\.){0,3}[a-z]{2,6}$/)],
  ['ipv4', () => fc.ipV4()],
  ['ipv6', () => fc.ipV6()],
  ['isbn', oneOf('0321751043', '978-0321751041')],
  ['isbn10', oneOf('0321751043', '0-8044-2957-X')],
  ['isbn13', oneOf('978-0321751041', '9780306406157')],
  ['mac', matching(/^([0-9a-f]{2}:){5}[0-9a-f]{2}$/)],
  ['rgbcolor', () => fc.tuple(fc.nat(255), fc.nat(255), fc.nat(255)).map((parts) => `rgb(${parts.join()})`)],
  ['ssn', matching(/^[0-9]{3}-[0-9]{2}-[0-9]{4}$/)],
  ['uri', matching(/^(https?:\/\/[a-z]{1,9}\.example(:[1-9][0-9]{1,3})?)?(\/[a-z0-9.~-]{0,9}){1,3}(\?[a-z]=[0-9])?$/)],
  ['uuid', () => fc.uuid()],
  ['uuid3', () => fc.uuid({ version: 3 })],
  ['uuid4', () => fc.uuid({ version: 4 })],
  ['uuid5', () => fc.uuid({ version: 5 })],
]);

/** Undefined for a format that any text has. */
export const formatted = (format: string): fc.Arbitrary<string> | undefined =>
  FORMATS.get(format.replaceAll('-', ''))?.();
