import { itEvaluates } from './evaluate.js';

describe("Kubernetes' CEL libraries", () => {
  describe('strings', () => {
    const needle = `${'ab'.repeat(40)}c`;
    itEvaluates(
      [
        '"😀a😀a".indexOf("a", 2) == 3 && "😀a😀".lastIndexOf("😀") == 2 && "😀ab".substring(1, 2) == "a"',
        '"a😀".split("") == ["a", "😀"] && "a,b,c".split(",", 2) == ["a", "b,c"] && "".split(",") == [""]',
        '"ab".replace("", "-") == "-a-b-" && "ab".replace("", "-", 2) == "-a-b" && "aaa".replace("a", "$&", 2) == "$&$&a"',
        '"\\u0085a\\ufeff".trim() == "a\\ufeff" && strings.quote("a\\n\\"") == r\'"a\\n\\""\'',
        'self.text.indexOf(self.needle) == 6 && self.text.lastIndexOf(self.needle) == 87 && !"a".contains(self.needle)',
        '"%.2f %.0f %x %b %%".format([1234.125, 2.5, -255, 5]) == "1,234.12 2 -ff 101 %"',
        '"%s".format([{"b": [1.5], "a": duration("1s")}]) == \'{"a":duration("1s"), "b":[1.500000]}\'',
        '"%.0f %.0f %e".format([-0.0, -0.25, 0.00125]) == "0 -0 1.250000×10⁻⁰³"',
        ['"ab".charAt(3)', 'index out of range: 3'],
        ['"%d".format([dyn("a")])', 'decimal clause can only be used on integers, was given string'],
      ],
      { needle, text: `ababab${needle}${needle}` },
    );
  });

  describe('regular expressions', () => {
    itEvaluates([
      '"baac".findAll("a*") == ["", "aa", ""] && "a1b2".findAll("\\\\d", 1) == ["1"] && "x".find("y") == ""',
      '!"a\\n".matches("^a$") && "😀".matches("^.$")',
      ['"a".matches("(?=" + "a)")', 'error parsing regexp'],
    ]);
  });

  describe('lists and sets', () => {
    itEvaluates([
      '[2u, 3u].sum() == 5u && [b"b", b"a"].min() == b"a" && [duration("1s"), duration("1m")].isSorted()',
      'type([].sum()) == int && [1].filter(x, false).map(x, double(x)).sum() + 0.5 == 0.5',
      '["1h"].filter(x, false).map(x, duration(x)).sum() < duration("1s")',
      'lists.range(4).reverse().slice(1, 3) == [2, 1] && [[1, [2]], [3]].flatten(2) == [1, 2, 3]',
      '[dyn(1), dyn(1.0), dyn(2u)].distinct().size() == 2 && ["b", "a"].sort() == ["a", "b"]',
      '[1, 2].includes(2) && "a".includes("a") && !"ab".includes("a") && ![[1]].includes(1)',
      'sets.equivalent([1, 1], [dyn(1.0)]) && sets.contains([], []) && !sets.intersects([], [1])',
      '(lists.range(300) + lists.range(300))[599] == 299',
      ['[].min()', 'min called on empty list'],
      ['[dyn(1), dyn("a")].sort()', 'list elements must have the same type'],
      ['[1].slice(0, 2)', 'list is length 1'],
      ['[[1]].flatten(-1)', 'level must be non-negative'],
    ]);
  });

  describe('URLs', () => {
    itEvaluates([
      'url("https://a/b") == url("HTTPS://a/b") && url("https://a/b") != url("https://a/b/")',
      'url("https://[::1]:8/é?k=a+b&x;y#f").getHostname() == "::1" && url("/é/../a").getEscapedPath() == "/%C3%A9/../a"',
      'url("/?k=a+b&x;y&k=%41#f").getQuery() == {"k": ["a b", "A"]} && url("x://H:443").getHost() == "H:443"',
      '!isURL("https://a/%zz") && !isURL("https://a:b/") && isURL("mailto:a")',
      [String.raw`url(r"https://good.example\@evil.example/")`, 'invalid userinfo'],
    ]);
  });

  describe('addresses', () => {
    itEvaluates([
      'isIP("::") && !isIP("01.2.3.4") && !isIP("::ffff:1.2.3.4") && !isIP("fe80::1%eth0") && !isIP("1::2::3")',
      'string(ip("1:0:0:2:0:0:0:A")) == "1:0:0:2::a" && !ip.isCanonical("1::2:3:4:5:6:7")',
      'ip("10.1.1.1").isGlobalUnicast() && !ip("255.255.255.255").isGlobalUnicast() && ip("ff12::1").isLinkLocalMulticast()',
      'cidr("10.0.0.9/24").masked() == cidr("10.0.0.0/24") && !cidr("::/0").containsIP("1.2.3.4")',
      'cidr("10.0.0.0/8").containsCIDR("10.1.0.0/16") && !isCIDR("10.0.0.0/33") && !isCIDR("10.0.0.0/08")',
      'ip("0::1") in {ip("::1"): 1} && ip("0.0.0.1") != ip("::1")',
      ['ip("1.2.3")', 'parse error'],
    ]);
  });

  describe('quantities', () => {
    itEvaluates([
      'quantity("1000m") == quantity("1") && !quantity("1000m").isInteger() && quantity("3k").asInteger() == 3000',
      'quantity("0.1n") == quantity("1n") && quantity("9Ei") == quantity("9223372036854775807")',
      'quantity("1Ki").sub(24).compareTo(quantity("1e3")) == 0 && sign(quantity("-1m")) == -1',
      'quantity("1.5Ki").asApproximateFloat() == 1536.0 && isQuantity("1e99999999") && !isQuantity("1 k")',
      'sign(quantity("1").sub(-9223372036854775808)) == -1 && sign(quantity("-1").sub(-9223372036854775808)) == 1',
      ['quantity("1.5").asInteger()', 'cannot convert value to integer'],
    ]);
  });

  describe('semantic versions', () => {
    itEvaluates([
      'semver("1.0.0-a.2").isLessThan(semver("1.0.0-a.10")) && semver("1.0.0").isGreaterThan(semver("1.0.0-z"))',
      'semver("1.0.0+a") == semver("1.0.0+b") && semver("v01.2", true) == semver("1.2.0") && semver("3.4.5").minor() == 4',
      '!isSemver("v1.0.0") && !isSemver("1.0.0-01") && !isSemver("1.0-rc", true)',
      ['semver("1.0")', 'No Major.Minor.Patch elements found'],
    ]);
  });

  describe('formats', () => {
    itEvaluates([
      'format.dns1123Label().validate("a.b") == optional.of(["must not contain dots"])',
      '!format.dns1123LabelPrefix().validate("oven-").hasValue() && format.dns1035Label().validate("1a").hasValue()',
      'format.named("date").value().validate("2031-02-30").value() == ["invalid date"] && !format.named("x").hasValue()',
      'format.qualifiedName().validate("/a").value() == ["prefix part must be non-empty"]',
    ]);
  });
});
