import { expect } from 'chai';
import { UnsupportedError } from '../../src/cel/index.js';
import { compile, itEvaluates } from './evaluate.js';

describe('the CEL language', () => {
  describe('syntax', () => {
    itEvaluates([
      '2 + 3 * 4 - 10 / 5 % 3 == 12 && !!true && --4 == 4 && 1 - -1 == 2 // a comment',
      '-9223372036854775808 < 0 && 0xFFu == 255u && .5e1 == 5.0',
      String.raw`"\x41\101\u0041\U00000041" == 'AAAA' && r'\n'.size() == 2 && '''it's''' == "it's"`,
      String.raw`b'é'.size() == 2 && b'\xe9'.size() == 1 && '\xe9' == 'é'`,
      '[1, 2,] == [1, 2] && {"a-b": 1,}.`a-b` == 1',
      '(false ? 1 : true ? 2 : 3) == 2',
    ]);

    const REFUSED = [
      ['1 +', 'expected an expression at line 1, column 4'],
      ['[\n"a', 'unterminated string at line 2, column 1'],
      ['"\\ud800"', 'invalid escape'],
      ['9223372036854775808', 'the int is out of range'],
      ['1 2', 'expected an operator'],
      ['other.field', "undeclared reference to 'other'"],
      ['false && "a".size(1)', "unknown method 'size' with 1 argument"],
      ['true || "a".matches("(?=a)")', 'error parsing regexp'],
      ['Thing{}', "unknown type 'Thing'"],
      ['[1].all(1, true)', 'must be a simple name'],
      ['('.repeat(5000), 'nests too deeply'],
      ['1+'.repeat(50_000) + '1', 'too long'],
    ];
    for (const [source, message] of REFUSED) {
      it(`refuses ${JSON.stringify(source.slice(0, 30))}`, () => {
        expect(() => compile(source)).to.throw(UnsupportedError, message);
      });
    }

    it('takes thousands of alternatives', () => {
      expect(compile(`${'false || '.repeat(10_000)}true`)).to.be.a('function');
    });
  });

  describe('operators', () => {
    itEvaluates([
      "b'a' < b'c' && false < true && 1u < 1.5 && dyn(1) == 1u",
      '"\\uffff" < "😀"',
      '-7 / 2 == -3 && -7 % 2 == -1',
      'dyn(9007199254740993) == 9007199254740992.0',
      '{1: "a"}[dyn(1.0)] == "a" && {1u: "a"}[dyn(1)] == "a" && !("1" in dyn({1: "a"}))',
      '{"__proto__": 1, "constructor": 2}.size() == 2',
      '1 / 0 == 1 || true',
      '!(dyn(1) && false)',
      ['1 / 0', 'division by zero'],
      ['1 % 0', 'modulus by zero'],
      ['-9223372036854775808 % -1', 'integer overflow'],
      ['0u - 1u', 'unsigned integer overflow'],
      ['dyn(1) + 1.0', /^no such overload$/],
      ['dyn(null) < 1', 'no such overload: _<_'],
      ['dyn(1).startsWith("a")', /^no such overload$/],
      ['dyn(1).charAt(0)', 'no such overload: charAt(int, int)'],
      ['0.0 / 0.0 < 1.0', 'NaN values cannot be ordered'],
      ['[1][1]', 'index out of bounds: 1'],
      ['{"a": 1}.b', 'no such key: b'],
    ]);
  });

  describe('conversions', () => {
    itEvaluates([
      'string(1000000.0) == "1e+06" && string(123456.5) == "123456.5" && string(0.00001) == "1e-05"',
      'string(-0.0) == "-0" && string(1.0 / 0.0) == "+Inf"',
      'int("+07") == 7 && int(-1.9) == -1 && double("0x1.8p1") == 3.0 && double("1_0") == 10.0 && bool("T")',
      'type(1u) == uint && type(type(1)) == type && type(null) == null_type && type([]) == list',
      'google.protobuf.Int32Value{value: 2} == 2 && google.protobuf.Duration{seconds: 60} == duration("1m")',
      ['int("")', "type conversion error from 'string' to 'int'"],
      ['double(" 1")', 'type conversion error'],
      ['uint("+1")', 'type conversion error'],
      ['google.protobuf.Int32Value{value: dyn(null)}', 'field type conversion error'],
      ['int(1e19)', 'integer overflow'],
      ["string(b'\\xff')", 'invalid UTF-8'],
    ]);
  });

  describe('times', () => {
    itEvaluates([
      'duration("0") == duration("0s") && string(duration("-1m0.5s")) == "-60.5s" && duration("1.5h").getMinutes() == 90',
      'string(timestamp("2031-05-06T07:08:09.000000001+02:00")) == "2031-05-06T07:08:09.000000001+02:00"',
      'timestamp("2031-05-06T23:00:00Z").getHours("+02:00") == 1',
      'timestamp("2031-07-01T03:00:00Z").getDate("America/New_York") == 30',
      'timestamp("2032-12-31T12:00:00Z").getDayOfYear() == 365',
      '(duration("2000000h") - duration("1ns")).getHours() == 2000000 && duration("1.5s").getMilliseconds() == 1500',
      'int(timestamp("1969-12-31T23:59:59.5Z")) == -1',
      ['timestamp("2031-02-30T00:00:00Z")', 'type conversion error'],
      ['duration("1d")', 'type conversion error'],
      ['timestamp("9999-12-31T23:59:59Z") + duration("1s")', 'timestamp overflow'],
      ['timestamp(0).getHours("europe/paris")', 'unknown time zone europe/paris'],
    ]);
  });

  describe('optionals', () => {
    itEvaluates(
      [
        'self.?a.b == optional.of(1) && self.?x.y.z == optional.none() && self.list[?5].orValue(0) == 0',
        '[?self.?x, ?self.a.?b] == [1] && {?"k": self.?x} == {}',
        'self.?x.or(self.?a).optMap(a, a.b + 1).value() == 2 && self.?a.optFlatMap(a, a.?c) == optional.none()',
        'optional.of(1).orValue(1 / 0) == 1 && dyn([1]).orValue([]) == [1]',
        'self.list.first().value() == 4 && ![].last().hasValue() && !optional.ofNonZeroValue("").hasValue()',
        'optional.unwrap([optional.of(1), optional.none()]) == [1]',
        'has(self.nothing) && self.?nothing.hasValue() && !has(self.?x.y) && !has(self.toString)',
        ['self.?x.value()', 'optional.none() dereference'],
        ['has(self.x.y)', 'no such key: x'],
      ],
      { a: { b: 1 }, list: [4], nothing: null },
    );
  });

  describe('macros', () => {
    itEvaluates([
      '[0, 1].exists(x, 1 / x == 1) && ![0, 1].all(x, 1 / x == 0)',
      '[1, 2].map(x, [10].map(x, x + 1)[0] + x) == [12, 13]',
      '["a", "b"].existsOne(i, v, i == 1 && v == "b") && {"k": 2}.all(k, v, k == "k" && v == 2)',
      '[5, 6].transformList(i, v, i > 0, v * 2) == [12]',
      '{"a": 1, "b": 2}.transformMap(k, v, v > 1, -v) == {"b": -2}',
      '["x", "y"].transformMapEntry(i, v, {v: i}) == {"x": 0, "y": 1}',
      '["ccc", "a", "bb"].sortBy(s, s.size()) == ["a", "bb", "ccc"]',
      ['[0, 1].exists_one(x, 1 / x == 1)', 'division by zero'],
      ['[1, 2].transformMapEntry(i, v, {"k": v})', 'insert failed: key k already exists'],
      ['self.all(x, true)', "got 'types.Null', expected iterable type"],
    ]);
  });
});
