// `format.dns1123Label().validate(…)` and the rest. An expression can read the problems, so they are in Kubernetes' words.
import { isDate } from '../go/time.js';
import { listOf } from '../values/collections.js';
import { sameIdentity } from '../values/comparison.js';
import {
  NONE,
  Optional,
  OPTIONAL,
  STRING,
  typeOfClass,
  type Boxed,
  type CelType,
  type Value,
} from '../values/value.js';
import { func, method, type Library } from './overload.js';
import { matchCost } from './regex.js';
import { urlProblem } from './url.js';

type Check = (text: string) => string[];

class Format implements Boxed {
  readonly type: CelType = FORMAT;
  readonly identity: string;
  readonly check: Check;
  /** The length of pattern that Kubernetes prices the check as. */
  readonly weight: number;

  constructor(name: string, check: Check, weight: number) {
    this.identity = name;
    this.check = check;
    this.weight = weight;
  }

  equals(other: Value): boolean | undefined {
    return sameIdentity(this, other);
  }
}

const FORMAT: CelType<Format> = typeOfClass('kubernetes.NamedFormat', Format);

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

const label: Check = (text) => [
  ...atMost(63, text),
  ...unless(IS_LABEL.test(text), isSubdomain(text) ? 'must not contain dots' : PROBLEMS.label),
];
const subdomain: Check = (text) => [...atMost(253, text), ...unless(isSubdomain(text), PROBLEMS.subdomain)];
const letterLabel: Check = (text) => [...atMost(63, text), ...unless(IS_LETTER_LABEL.test(text), PROBLEMS.letterLabel)];
const labelValue: Check = (text) => [...atMost(63, text), ...unless(text === '' || IS_NAME.test(text), PROBLEMS.value)];

const qualifiedName: Check = (text) => {
  const [first = '', second, third] = text.split('/', 3);
  if (third !== undefined) {
    return [
      `a qualified name ${PROBLEMS.name} with an optional DNS subdomain prefix and '/' (e.g. 'example.com/MyName')`,
    ];
  }
  const name = second ?? first;
  const ofPrefix = second === undefined ? [] : first === '' ? ['must be non-empty'] : subdomain(first);
  const ofName = [
    ...unless(name !== '', 'must be non-empty'),
    ...atMost(63, name),
    ...unless(IS_NAME.test(name), PROBLEMS.name),
  ];
  return [...ofPrefix.map((problem) => `prefix part ${problem}`), ...ofName.map((problem) => `name part ${problem}`)];
};

/** A prefix may end in a dash. Kubernetes puts a letter in place of that and of the byte before it. */
const prefixOf =
  (check: Check): Check =>
  (text) =>
    check(text.length > 1 && text.endsWith('-') ? `${Buffer.from(text).subarray(0, -2).toString()}a` : text);

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t', 2);
  return isDate(date) && /^(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:[^\n]\d+)?(?:z|[+-]\d\d:\d\d)$/u.test(time);
}

const isUuid = (text: string): boolean => /^[\da-f]{8}(?:-?[\da-f]{4}){3}-?[\da-f]{12}$/i.test(text);
const isBase64 = (text: string): boolean => text.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(text);

const FORMATS = [
  new Format('dns1123Label', label, 30),
  new Format('dns1123Subdomain', subdomain, 60),
  new Format('dns1035Label', letterLabel, 30),
  new Format('qualifiedName', qualifiedName, 60),
  new Format('dns1123LabelPrefix', prefixOf(label), 30),
  new Format('dns1123SubdomainPrefix', prefixOf(subdomain), 60),
  new Format('dns1035LabelPrefix', prefixOf(letterLabel), 30),
  new Format('labelValue', labelValue, 40),
  new Format('uri', (text) => [urlProblem(text)].filter((problem) => problem !== undefined), 1103),
  new Format('uuid', (text) => unless(isUuid(text), 'does not match the UUID format'), 70),
  new Format('byte', (text) => unless(isBase64(text), 'invalid base64'), 84),
  new Format('date', (text) => unless(isDate(text), 'invalid date'), 70),
  new Format('datetime', (text) => unless(isDateTime(text), 'invalid datetime'), 70),
];

function validate(format: Format, text: string): Optional {
  const problems = format.check(text);
  return problems.length === 0 ? NONE : new Optional(listOf(problems));
}

export const formats: Library = {
  overloads: [
    ...FORMATS.map((format) => func(`format.${format.identity}`, [], FORMAT, () => format)),
    func('format.named', [STRING], OPTIONAL, (name) => new Optional(FORMATS.find(({ identity }) => identity === name))),
    method('validate', [FORMAT, STRING], OPTIONAL, validate, ({ weight }, text) => matchCost(text, weight)),
  ],
};
