// `format.dns1123Label().validate(…)` and the rest. An expression can read the problems, so they are in Kubernetes' words.
import { hasFormat } from '../../machinery/validation/formats.js';
import {
  asPrefix,
  checkDns1035Label,
  checkDnsLabel,
  checkDnsSubdomain,
  checkLabelValue,
  checkQualifiedName,
} from '../../machinery/validation/names.js';
import { LIST, listOf } from '../values/collections.js';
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

const stringFormat =
  (format: string, problem: string): Check =>
  (text) =>
    hasFormat(format, text) ? [] : [problem];

const FORMATS = [
  new Format('dns1123Label', checkDnsLabel, 30),
  new Format('dns1123Subdomain', checkDnsSubdomain, 60),
  new Format('dns1035Label', checkDns1035Label, 30),
  new Format('qualifiedName', checkQualifiedName, 60),
  new Format('dns1123LabelPrefix', asPrefix(checkDnsLabel), 30),
  new Format('dns1123SubdomainPrefix', asPrefix(checkDnsSubdomain), 60),
  new Format('dns1035LabelPrefix', asPrefix(checkDns1035Label), 30),
  new Format('labelValue', checkLabelValue, 40),
  new Format('uri', (text) => [urlProblem(text)].filter((problem) => problem !== undefined), 1103),
  new Format('uuid', stringFormat('uuid', 'does not match the UUID format'), 70),
  new Format('byte', stringFormat('byte', 'invalid base64'), 84),
  new Format('date', stringFormat('date', 'invalid date'), 70),
  new Format('datetime', stringFormat('datetime', 'invalid datetime'), 70),
];

function validate(format: Format, text: string): Optional {
  const problems = format.check(text);
  return problems.length === 0 ? NONE : new Optional(listOf(problems));
}

export const formats: Library = {
  overloads: [
    ...FORMATS.map((format) => func(`format.${format.identity}`, [], FORMAT, () => format)),
    func(
      'format.named',
      [STRING],
      OPTIONAL.of(FORMAT),
      (name) => new Optional(FORMATS.find(({ identity }) => identity === name)),
    ),
    method('validate', [FORMAT, STRING], OPTIONAL.of(LIST.of(STRING)), validate, ({ weight }, text) =>
      matchCost(text, weight),
    ),
  ],
};
