import {
  CelError,
  CostLimitError,
  createEnvironment,
  DYN,
  Meter,
  toJson,
  UnsupportedError,
  untypedView,
} from '../../../src/cel/index.js';
import { DATA, randomExpressions } from '../../e2e/cel/random-expressions.js';
import { mutateText } from '../mutate.js';
import { assertPlainJson } from '../oracle.js';

const environment = createEnvironment({ variables: ['object'] });

const isRefusal = (error) => [CelError, CostLimitError, UnsupportedError].some((type) => error instanceof type);

function evaluate(program, object) {
  const meter = new Meter();
  const value = program({ object: untypedView(object) }, meter);
  // Such as an IP address, which has no JSON.
  if (value?.identity === undefined) assertPlainJson(toJson(value, meter, String));
}

const WORDS = [
  ...[
    '.?',
    '[?',
    ' ? 1 : ',
    ' in ',
    ' && ',
    ' || ',
    ' + ',
    '-',
    '!',
    '.a',
    '[0]',
    'u',
    'null',
    'dyn(',
    'has(',
    'type(',
  ],
  ...[
    'r"',
    'b"',
    '"""',
    '\\x',
    '\\u',
    '\\U0011',
    '\\777',
    '0x',
    '//',
    '`a`',
    '.map(x, [x, x])',
    '.all(x, x)',
    'object',
  ],
  ...['.flatten()', '.distinct()', '.sort()', '.reverse()', 'lists.range(', 'google.protobuf.Value{', '.sortBy(x, x)'],
];

export const celExpressions = {
  weight: 3,
  generate(dice) {
    const source = randomExpressions(dice.below(2 ** 32)).next();
    return { source: dice.chance(0.8) ? mutateText(dice, source, WORDS) : source, isChecked: dice.chance(0.5) };
  },
  run({ source, isChecked }) {
    if (!isChecked) return evaluate(environment.compile(source), { data: DATA });
    const expression = environment.check(source, new Map([['object', DYN]]));
    expression.maxCost(DYN);
    evaluate(expression.compile(), { data: DATA });
  },
  isRefusal,
};

/** Calls that parse the strings `a` and `b`, with valid ones to start from. */
const CALLS = [
  [
    'url(a).getQuery();; url(a).getEscapedPath();; url(a).getHostname() + url(a).getPort();; url(a) == url(b)',
    ['https://u:p@h:80/a%20b?k=1&k=2#f', 'https://[fe80::1%25en0]:8/', '/a?x=y+z'],
  ],
  ['ip(string(ip(a))) == ip(b);; ip.isCanonical(a);; ip(a).isGlobalUnicast()', ['1.2.3.4', '2001:db8::1', '::1.2.3.4']],
  ['string(cidr(a).masked());; cidr(a).containsCIDR(b);; cidr(a).containsIP(b)', ['10.0.0.9/24', 'fe80::1/10']],
  [
    'quantity(a).add(quantity(b)).asInteger();; quantity(a).compareTo(quantity(b));; quantity(a).asApproximateFloat() > 0.0',
    ['1.5Gi', '-5e3', '100m', '9223372036854775807'],
  ],
  ['semver(a).compareTo(semver(b, true));; semver(a, true).major()', ['1.2.3-a.1+b', '1.2.3', 'v01.2']],
  ['format.named(a).value().validate(b).orValue([])', ['uri', 'dns1123Subdomain', 'qualifiedName', 'datetime', 'byte']],
  ['b.matches(a);; b.find(a);; b.findAll(a);; b.findAll(a, 2)', ['^(a|b)*c{2,3}$', '(?i)[[:alpha:]]\\pL+\\b', 'aab']],
  ['a.format([1.5, b, [b]]);; a.format([b, -1, {b: 1u}])', ['%.2f %s %s', '%x %d %s%%', '%.3e %X %s']],
  ['string(timestamp(a));; timestamp(a) - timestamp(b)', ['2024-02-29T12:30:45.5+05:30', '0001-01-01T00:00:00Z']],
  ['timestamp(0).getDayOfYear(a);; timestamp("0001-01-01T00:00:00Z").getHours(a)', ['America/New_York', '-08:30']],
  ['string(duration(a) + duration(b));; timestamp(0) + duration(a)', ['1h30m', '-2562047h', '.5µs']],
  ['int(a);; uint(a);; string(double(a));; bool(a);; string(bytes(a))', ['-42', '1.5e3', '0x1p4', 'true']],
  ['a.split(b);; a.replace(b, a);; a.lastIndexOf(b);; strings.quote(a.trim())', ['a,b,😀', ',', '']],
].flatMap(([sources, samples]) => sources.split(';; ').map((source) => ({ source, samples })));

export const celLibraries = {
  weight: 2,
  generate(dice) {
    const { source, samples } = dice.pick(CALLS);
    // Decoding leaves no half of a surrogate pair in an object.
    const text = (chance) =>
      (dice.chance(chance) ? mutateText(dice, dice.pick(samples)) : dice.pick(samples)).toWellFormed();
    return { source: source.replace(/\b[ab]\b/g, 'object.$&'), a: text(0.8), b: text(0.4) };
  },
  run: ({ source, a, b }) => evaluate(environment.compile(source), { a, b }),
  isRefusal,
};
