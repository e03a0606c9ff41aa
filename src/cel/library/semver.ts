import { fail } from '../errors.js';
import { parseInteger } from '../../machinery/go/numbers.js';
import { quote } from '../../machinery/go/quote.js';
import { order, sameIdentity } from '../values/comparison.js';
import { compareText } from '../values/text.js';
import { BOOL, INT, isUint64, STRING, typeOfClass, type Boxed, type CelType, type Value } from '../values/value.js';
import { func, method, type Library } from './overload.js';
import { textCost } from './strings.js';

type Identifier = bigint | string;

class Version implements Boxed {
  readonly type: CelType = VERSION;
  /** Major, minor and patch. */
  readonly numbers: readonly bigint[];
  readonly preRelease: readonly Identifier[];
  readonly identity: string;

  constructor(numbers: readonly bigint[], preRelease: readonly Identifier[]) {
    this.numbers = numbers;
    this.preRelease = preRelease;
    this.identity = [...numbers, ...preRelease].join('.');
  }

  equals(other: Value): boolean | undefined {
    return sameIdentity(this, other);
  }
}

const VERSION: CelType<Version> = typeOfClass('kubernetes.Semver', Version);

const SYNTAX = /^(\d+)\.(\d+)\.(\d+)(?:-([\dA-Za-z.-]+))?(?:\+([\dA-Za-z.-]+))?$/;

function parseNumber(text: string): bigint | undefined {
  const value = /^0./.test(text) ? undefined : parseInteger(text);
  return value !== undefined && isUint64(value) ? value : undefined;
}

function parse(text: string): Version | undefined {
  const [whole, major = '', minor = '', patch = '', preRelease, build] = SYNTAX.exec(text) ?? [];
  if (whole === undefined || build?.split('.').includes('')) return undefined;
  const numbers = [major, minor, patch].map(parseNumber);
  const identifiers = preRelease?.split('.').map((part) => (/\D/.test(part) ? part : parseNumber(part))) ?? [];
  const isValid = numbers.every((each) => each !== undefined) && identifiers.every((each) => each !== undefined);
  return isValid ? new Version(numbers, identifiers) : undefined;
}

/** Drops a `v` and leading zeros, and supplies a missing minor or patch. */
function normalize(text: string): string {
  const [major = '', minor, ...rest] = text.replace(/^v/, '').split('.');
  const parts = [major, minor ?? '0', rest.length > 0 ? rest.join('.') : '0'];
  return parts.map((part) => (part.length > 1 ? part.replace(/^0+/, '').replace(/^(?!\d)/, '0') : part)).join('.');
}

const read = (text: string, isLoose: boolean): Version | undefined => parse(isLoose ? normalize(text) : text);

function toVersion(text: string, isLoose: boolean): Version {
  const version = read(text, isLoose);
  if (version) return version;
  if (text === '') fail('Version string empty');
  const isShort = !isLoose && text.split('.', 3).length < 3;
  return fail(isShort ? 'No Major.Minor.Patch elements found' : `${quote(text)} is not a semantic version`);
}

function compareLists(a: readonly Identifier[], b: readonly Identifier[]): number {
  for (const [index, x] of a.entries()) {
    const y = b[index];
    if (y === undefined) return 1;
    if (x === y) continue;
    if (typeof x === 'string') return typeof y === 'string' ? compareText(x, y) : 1;
    return typeof y === 'string' ? -1 : order(x, y);
  }
  return order(a.length, b.length);
}

/** A release comes after its pre-releases. */
const compareTo = (a: Version, b: Version): number =>
  compareLists(a.numbers, b.numbers) ||
  order(a.preRelease.length === 0, b.preRelease.length === 0) ||
  compareLists(a.preRelease, b.preRelease);

export const semver: Library = {
  overloads: [
    func('semver', [STRING], VERSION, (text) => toVersion(text, false), textCost),
    func('semver', [STRING, BOOL], VERSION, toVersion, textCost),
    func('isSemver', [STRING], BOOL, (text) => read(text, false) !== undefined, textCost),
    func('isSemver', [STRING, BOOL], BOOL, (text, isLoose) => read(text, isLoose) !== undefined, textCost),
    ...['major', 'minor', 'patch'].map((name, index) =>
      method(name, [VERSION], INT, ({ numbers }) => BigInt.asIntN(64, numbers[index] ?? 0n)),
    ),
    method('compareTo', [VERSION, VERSION], INT, (a, b) => BigInt(compareTo(a, b))),
    method('isGreaterThan', [VERSION, VERSION], BOOL, (a, b) => compareTo(a, b) > 0),
    method('isLessThan', [VERSION, VERSION], BOOL, (a, b) => compareTo(a, b) < 0),
  ],
};
