// Random CEL expressions that Kubernetes' type checker mostly accepts. `$int` in a template stands for an expression of
// that type, `$int{x:string}` for one that may use the variable x, and `#url` for a string literal of that sort.

/** What the expressions read as `object.data`. */
export const DATA = {
  int: 3,
  double: 2.5,
  text: 'héllo 😀',
  yes: true,
  nothing: null,
  ints: [3, 1, 2],
  texts: ['b', 'a'],
  mixed: [1, 'a', 1.5, null, [1], { k: 1 }],
  empty: [],
  one: { a: 1 },
  nested: { a: { b: [{ c: 1 }] } },
};

const words = (text) => text.split(' ');
const lines = (text) => text.trim().split(/\s*(?:\n|;; )\s*/);
const withEach = (options, template) => words(options).map((option) => template.replaceAll('@', option));

/** A string is one of the examples with up to two edits, each of which puts in a piece or takes out a character. */
const TEXTS = {
  text: [
    ['', 'a', 'abc', 'a,b,,c', ' a b ', 'héllo', '😀a😀', 'AbÀ', 'aaa'],
    [...'ab, é😀"\\\n\u0085\ufeff\uffff\0', 'ab'],
  ],
  number: [
    words('0 1 -1 42 1.5 1e3 9223372036854775807 18446744073709551615 0x1p4 inf NaN 1e308 true T .5'),
    [...'019+-._ex '],
  ],
  duration: [words('0 1s 1h30m 1.5h -2m 1ns 100ms 1µs 2562047h 0.000000001s .5m'), [...'019.-+hms', 'us', 'd']],
  time: [
    words(`2024-02-29T12:30:45Z 2023-02-28T23:59:59.999999999Z 0001-01-01T00:00:00Z 9999-12-31T23:59:59Z`).concat(
      words('1969-12-31T23:59:59.5Z 2024-03-10T02:30:00-08:00 2024-11-03T06:00:00+05:30 1883-06-01T00:00:00Z'),
    ),
    [...'0239:.,TtZz+-'],
  ],
  zone: [
    ['', ...words('UTC +02:00 -08:30 2:00 -00:30 America/New_York Australia/Lord_Howe Asia/Kolkata Mars/Base')],
    [],
  ],
  url: [
    words('https://a.b/c https://u:p@h:80/a%20b?k=1&k=2#f /a/b?x=y+z https://[::1]:8/ mailto:a@b //h/p * a/b').concat(
      words('HTTP://H file:///x https://[fe80::1%25en0]/ s3://b/k;v?a;b=1&c x:'),
    ),
    [...'/:@?#%[]\\ &=+é*"<^|', '%2F', '%41', '%zz', '%C3%A9', '..'],
  ],
  ip: [
    words('1.2.3.4 0.0.0.0 127.0.0.1 224.0.0.1 169.254.1.1 255.255.255.255 10.0.0.9 :: ::1 fe80::1 ff02::1').concat(
      words('2001:db8:0:0:1:0:0:1 ::ffff:1.2.3.4 ::1.2.3.4 1:2:3:4:5:6:7:8 1:0:2:0:0:0:0:0 FF12::A 1:2:3:4:5:6:7::'),
    ),
    [...'01f:.%', '::'],
  ],
  cidr: [words('10.0.0.0/8 10.0.0.9/24 0.0.0.0/0 1.2.3.4/32 ::/0 fe80::1/10 2001:db8::/32 ::1/128'), [...'013/:.+']],
  quantity: [
    words('0 1 1000m 1.5 1k 1Ki 1.5Gi 1e3 1E 8Ei 100Ti 1n 0.1n -5M 9223372036854775807 123456789012345678 1e-3 0.0'),
    [...'019.-+eimK'],
  ],
  semver: [
    words('1.2.3 0.0.0 1.2.3-a.1 1.2.3-a.b 1.2.3-2 1.2.3-10 1.2.3+b v1.2 01.02.03 1 2.0.0-rc+1'),
    [...'01.-+va'],
  ],
  name: [
    ['', 'a'.repeat(63), ...words('a a-b a.b a/b x.y/Z_1 1a a- aGk= YQ== 2024-02-29 2024-01-01T00:00:00Z /p')].concat(
      '123e4567-e89b-12d3-a456-426614174000',
    ),
    [...'aA0-._/=é t'],
  ],
  pattern: [
    words('a a* ^a [a-c]+ \\w+ . (?i)A \\b a|b| ^$ \\pL+ a{2} (a)(b)? [^,]* $ \\s [[:alpha:]] (?s).+? \\x{1F600} \\z'),
    [...'(*?[\\^', '(?=a)', '\\1'],
  ],
};

const LEAVES = {
  int: words('0 1 2 3 -1 7 0x10 1000000 9223372036854775807 -9223372036854775808 9007199254740993 object.data.int'),
  small: words('0 1 2 3 -1 5'),
  uint: words('0u 1u 3u 18446744073709551615u 9223372036854775808u'),
  double: words(
    '0.0 -0.0 1.0 0.5 2.5 -1.5 0.125 1e6 123456.789 1e21 1e-7 1e308 9007199254740992.0 9223372036854775808.0',
  ).concat(words('(0.0/0.0) (1.0/0.0) 999999.9999999 object.data.double')),
  bool: words('true false object.data.yes'),
  string: ['#text', '#text', '#text', 'object.data.text'],
  bytes: ["b''", "b'a'", "b'é'", "b'\\xff'", "b'\\000b'"],
  duration: ['duration(#duration)'],
  time: ['timestamp(#time)'],
  ints: ['[]', '[1, 2, 3]', '[2, 2]', 'object.data.ints', 'object.data.empty'],
  doubles: ['[1.5]', '[2.0, 0.5]'],
  strings: ['["a", "b"]', '[""]', 'object.data.texts'],
  map: ['{"a": 1}', '{}', '{"b": 2}', 'object.data.one'],
  optional: ['optional.none()', 'optional.of(1)', 'object.data.?int', 'object.data.?missing'],
  dyn: withEach('nothing mixed nested missing mixed[3] mixed[9] nested.a.b[0].c int.x', 'object.data.@').concat(
    'dyn(null)',
  ),
  url: ['url(#url)'],
  ip: ['ip(#ip)'],
  cidr: ['cidr(#cidr)'],
  quantity: ['quantity(#quantity)'],
  semver: ['semver(#semver)', 'semver(#semver, true)'],
};

const ORDERED = 'int uint double string bytes bool duration time';
const FORMATS = `dns1123Label dns1123Subdomain dns1035Label qualifiedName dns1123LabelPrefix dns1123SubdomainPrefix dns1035LabelPrefix labelValue uuid byte date datetime`;
const FIELDS = 'FullYear Month DayOfYear DayOfMonth Date DayOfWeek Hours Minutes Seconds Milliseconds';

// Three faults of kube-apiserver 1.34 are avoided. It panics on a dyn after `?` in a literal. And a `has` of an optional
// path gives an optional, not a bool, when it is a whole branch of `?:`. And after `first()` of a dyn, its checker
// settles on an overload before it knows the type.
const BRANCHES = {
  int: [
    ...withEach('+ - * / %', '($int @ $int)'),
    ...withEach('uint double time duration', 'int($@)'),
    ...withEach('string bytes ints map dyn', 'size($@)'),
    ...withEach('sum min max', '$ints.@()'),
    ...withEach('indexOf lastIndexOf', '$string.@($string)'),
    ...withEach('indexOf lastIndexOf', '$string.@($string, $small)'),
    ...withEach('indexOf lastIndexOf', '$ints.@($int)'),
    ...withEach(FIELDS, '$time.get@(#zone)'),
    ...withEach('Hours Minutes Seconds Milliseconds', '$duration.get@()'),
    ...withEach('major minor patch', '$semver.@()'),
    ...lines(`
      (-$int);; int(#number);; $ints[$small];; $map["a"];; $map.a;; $optional.value();; $optional.orValue($int)
      $time.getHours();; $time.getDayOfYear();; $ip.family();; $cidr.prefixLength();; sign($quantity)
      $quantity.asInteger();; $quantity.compareTo($quantity);; $semver.compareTo($semver);; dyn($ints)[$dyn]
      {1: 2, 3: 4}[$int];; dyn({1u: 2})[$dyn]`),
  ],
  uint: [
    ...withEach('+ - * / %', '($uint @ $uint)'),
    ...lines('uint($int);; uint($double);; uint(#number);; [$uint, $uint].sum()'),
  ],
  double: [
    ...withEach('+ - * /', '($double @ $double)'),
    ...withEach('sum min max', '$doubles.@()'),
    ...lines('(-$double);; double($int);; double($uint);; double(#number);; $quantity.asApproximateFloat()'),
  ],
  bool: [
    ...withEach(ORDERED, '($@ < $@)'),
    ...withEach(ORDERED, '($@ >= $@)'),
    ...withEach(`${ORDERED} ints map optional dyn url ip cidr quantity semver`, '($@ == $@)'),
    ...withEach('dyn optional quantity ints', '($@ != $@)'),
    ...withEach('contains startsWith endsWith', '$string.@($string)'),
    ...withEach('all exists exists_one', '$ints.@(x, $bool{x:int})'),
    ...withEach('all exists existsOne', '$strings.@(i, s, $bool{i:int,s:string})'),
    ...withEach('contains intersects equivalent', 'sets.@($ints, $ints)'),
    ...withEach('Unspecified Loopback LinkLocalMulticast LinkLocalUnicast GlobalUnicast', '$ip.is@()'),
    ...lines(`
      ($bool && $bool);; ($bool || $bool);; ($bool && $bool || $bool);; (!$bool);; bool(#number)
      ($int < $double);; ($uint <= $int);; ($double > $uint);; (dyn($int) == $double);; ($dyn <= $dyn)
      ($int in $ints);; ($string in $map);; ($dyn in $dyn);; (dyn($double) in [1, 3]);; has($dyn.a);; has($map.a)
      (!has(object.?data.nested.a));; (!has($dyn.?a.b));; $map.exists(k, v, $bool{k:string,v:int});; $optional.hasValue()
      $string.matches(#pattern);; matches($string, #pattern);; $ints.isSorted();; $strings.isSorted()
      (type($dyn) == type($dyn));; optional.ofNonZeroValue($dyn).hasValue()
      isURL(#url);; isIP(#ip);; isCIDR(#cidr);; ip.isCanonical(#ip);; isQuantity(#quantity);; $quantity.isInteger()
      isSemver(#semver);; isSemver(#semver, true);; $semver.isLessThan($semver);; $quantity.isGreaterThan($quantity)
      $cidr.containsIP($ip);; $cidr.containsIP(#ip);; $cidr.containsCIDR($cidr);; $cidr.containsCIDR(#cidr)
      $dyn.all(x, x == $dyn);; $dyn.exists(k, v, v == $dyn);; ($dyn || $bool);; $dyn.isSorted();; ($dyn ? true : false)
      format.uri().validate(#url).hasValue();; format.named(#name).hasValue()`),
  ],
  string: [
    ...withEach('int uint double bool bytes duration time ip cidr dyn', 'string($@)'),
    ...withEach('lowerAscii upperAscii trim', '$string.@()'),
    ...withEach('Scheme Host Hostname Port EscapedPath', '$url.get@()'),
    ...withEach('s d f .2f .0f e .3e .14e b x X o', '"%@".format([$dyn])'),
    ...withEach('.0f .20f .3e', '"%@".format([double(#number) / $double])'),
    ...withEach('s f .2f .0f e .14e', '"%@".format([$double])'),
    ...withEach('d b x o', '"%@|%%".format([$int])'),
    ...lines(`
      ($string + $string);; $string.charAt($small);; $string.substring($small);; $string.substring($small, $small)
      $string.replace($string, $string);; $string.replace($string, $string, $small);; $string.find(#pattern)
      $strings.join();; $strings.join($string);; strings.quote($string);; $strings.min();; "%s".format([[$dyn]])
      "%s".format([{$string: $dyn}]);; "%s".format([type($dyn)])`),
  ],
  bytes: lines('($bytes + $bytes);; bytes($string)'),
  duration: lines(`
    ($duration + $duration);; ($duration - $duration);; ($time - $time);; $ints.map(x, $duration{x:int}).sum()`),
  time: lines(
    '($time + $duration);; ($duration + $time);; ($time - $duration);; timestamp($int);; [$time, $time].max()',
  ),
  ints: lines(`
    [$int, $int];; [?optional.none().or($optional), ?optional.of($int)];; ($ints + $ints);; $ints.filter(x, $bool{x:int});; $ints.map(x, $int{x:int})
    $strings.map(s, $bool{s:string}, $int{s:string});; $ints.transformList(i, x, $int{i:int,x:int})
    $ints.transformList(i, x, $bool{i:int}, $int{x:int});; optional.unwrap([$optional]);; [$optional].unwrapOpt()`),
  doubles: lines('[$double, $double];; $ints.map(x, $double{x:int});; $doubles.filter(d, $bool{d:double})'),
  strings: [
    ...withEach(FORMATS, 'format.@().validate(#name).orValue([])'),
    ...lines(`
      [$string, $string];; $string.split($string);; $string.split($string, $small);; $string.findAll(#pattern)
      $string.findAll(#pattern, $small);; $map.map(k, k);; $url.getQuery()[?"k"].orValue([])`),
  ],
  map: lines(`
    {$string: $int};; {?"a": optional.none().or($optional)};; $map.transformMap(k, v, $int{v:int})
    $map.transformMap(k, v, $bool{k:string}, $int{v:int});; $map.transformMapEntry(k, v, {$string{k:string}: v})`),
  optional: lines(`
    optional.of($int);; optional.ofNonZeroValue($int);; $map.?a;; $map[?$string];; $ints[?$small];; ($ints + [1]).first()
    ([1] + $ints).last();; $optional.or($optional);; $optional.optMap(x, $int{x:int});; $optional.optFlatMap(x, $optional{x:int})
    $dyn.?a.b[0].c;; optional.of($map).a`),
  dyn: [
    ...withEach(`${ORDERED} ints strings map`, 'dyn($@)'),
    ...lines(`
      dyn($dyn + $dyn);; dyn($dyn - $dyn);; dyn($dyn * $dyn);; dyn($dyn % $dyn);; dyn(-$dyn);; $dyn[$dyn];; $dyn.a
      dyn($url.getQuery());; dyn($ints.transformMapEntry(i, x, {x: i}));; dyn($ints.transformMap(i, x, x))
      dyn($dyn.sum());; dyn($dyn.max());; dyn($dyn.indexOf($dyn));; dyn($dyn.join());; dyn($dyn / $dyn);; dyn($dyn[?$dyn].orValue(0))
      dyn($dyn.orValue($dyn));; dyn(google.protobuf.Int32Value{value: $small})`),
  ],
  ip: ['$cidr.ip()'],
  cidr: ['$cidr.masked()'],
  quantity: lines('$quantity.add($quantity);; $quantity.sub($quantity);; $quantity.add($int);; $quantity.sub($int)'),
};

const RESULT_TYPES = words(
  'int int uint double bool bool bool string string bytes duration time ints strings strings map dyn',
);

/**
 * `next` gives an expression each time that it is called. `over` gives one of a type that reads the given expressions, listed
 * with their types, in place of `object`. A share of its parts, `slips`, are of another type than they should be.
 */
export function randomExpressions(seed) {
  let state = seed >>> 0;
  const random = () => {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
  const below = (bound) => Math.floor(random() * bound);
  const pick = (options) => options[below(options.length)];

  function text(sort) {
    const [examples, pieces] = TEXTS[sort];
    const characters = [...pick(examples)];
    for (let edits = pieces.length > 0 ? pick([0, 0, 0, 1, 1, 2]) : 0; edits > 0; edits--) {
      characters.splice(below(characters.length + 1), below(2), ...(random() < 0.8 ? [pick(pieces)] : []));
    }
    // kube-apiserver would work out a quantity with billions of digits.
    if (sort === 'quantity' && /e[+-]?\d{4}/i.test(characters.join(''))) return text(sort);
    const literal = JSON.stringify(characters.join(''));
    // Kubernetes refuses a policy in which a constant does not parse as what a function needs.
    return sort === 'text' ? literal : `(${literal} + "")`;
  }

  function generate(type, depth, variables, slips?) {
    if (slips && random() < slips) return generate(pick(Object.keys(LEAVES)), depth - 1, variables, slips);
    const own = Object.keys(variables).filter((name) => variables[name] === type);
    if (own.length > 0 && random() < (slips === undefined || depth > 0 ? 0.5 : 0.9)) return pick(own);
    // The wrong type, in a form that passes the checker.
    if (depth > 0 && random() < 0.03) return generate('dyn', 1, variables, slips);
    const templates = depth > 0 && BRANCHES[type] && random() < 0.85 ? BRANCHES[type] : LEAVES[type];
    let template = pick(templates.filter((each) => slips === undefined || !each.includes('object.')));
    if (depth > 0 && random() < 0.04) template = `($bool ? $${type} : $${type})`;
    return template.replace(/#(\w+)|\$(\w+)(?:\{([\w:,]+)\})?/g, (_, sort, inner, declared) => {
      if (sort) return text(sort);
      const added = Object.fromEntries(declared?.split(',').map((each) => each.split(':')) ?? []);
      return generate(inner, depth - 1, { ...variables, ...added }, slips);
    });
  }

  return {
    next: () => generate(pick(RESULT_TYPES), pick([1, 1, 2, 2, 3, 4]), {}),
    over: (type, variables, slips = 0) => generate(type, pick([1, 1, 2, 2, 3]), variables, slips),
    random,
    pick,
  };
}
