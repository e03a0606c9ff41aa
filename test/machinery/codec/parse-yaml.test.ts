import { expect } from 'chai';
import { Malformed } from '../../../src/machinery/codec/document.js';
import { parseYaml } from '../../../src/machinery/codec/parse-yaml.js';
import { ALIAS_BOMB, READINGS, REFUSALS } from './yaml-cases.js';

const refuses = (text, cause) => expect(() => parseYaml(text)).to.throw(Malformed, cause);

describe('parseYaml', () => {
  for (const [text, value] of READINGS) {
    it(`reads ${JSON.stringify(text)} as ${JSON.stringify(value)}`, () => {
      expect(parseYaml(`v: ${text}`).value).to.deep.equal({ v: value });
    });
  }

  for (const [text, cause] of REFUSALS) it(`refuses ${text}`, () => refuses(`v: ${text}`, cause));

  it('names the line of each repeated key, once however often an alias repeats it', () => {
    expect(parseYaml('a: &a\n  note: 1\n\n  # again\n  "note": 2\nb: *a\n1: x\n1: y\n').duplicates).to.deep.equal([
      'line 5: key "note" already set in map',
      'line 8: key 1 already set in map',
    ]);
  });

  const LONG = 9_000_000;
  for (const [name, [text, length]] of Object.entries({
    plain: [() => 'x'.repeat(LONG), LONG],
    'plain, in brackets': [() => `[${'x'.repeat(LONG)}]`, LONG],
    'in single quotes': [() => `'${"''".repeat(LONG / 2)}'`, LONG / 2],
    'in double quotes': [() => `"${'\\"'.repeat(LONG / 2)}"`, LONG / 2],
  })) {
    it(`reads a string of megabytes that is ${name}`, () => {
      expect(String(parseYaml(`v: ${text()}`).value.v).length).to.equal(length);
    });
  }

  it('names at most 100 repeated keys', () => {
    expect(parseYaml('a: 1\n'.repeat(500)).duplicates).to.have.length(100);
  });

  it('does not count a key that overrides a merged one as repeated', () => {
    expect(parseYaml('<<: {a: 1}\na: 2')).to.deep.equal({ value: { a: 2 }, duplicates: [] });
  });

  it('passes over empty documents', () => {
    expect(parseYaml('---\n# nothing\n---\na: 1\n...\n---\n').value).to.deep.equal({ a: 1 });
    expect(parseYaml('# nothing').value).to.equal(null);
  });

  it('points to a no-break space when the syntax is wrong', () => {
    refuses('a: 1\nb:\u00a02\nc: 3', '(line 2 has a no-break space: use an ordinary one)');
  });

  it('refuses a tab in the indentation, whatever the line before ends in', () => {
    for (const before of ['a: x', 'a: "x"', 'a: [x]', 'a:', 'a: |', '- x']) {
      refuses(`m:\n  ${before}\n\tb: y`, 'line 3: tab characters must not be used in indentation');
    }
    // As many tabs as its sibling has spaces.
    refuses('m:\n  a: x\n\t\tb: y', 'line 3: tab characters');
    refuses('m:\n  a: x\n \tb: y', 'invalid YAML: line 3');
  });

  it('refuses a line separator beside a space, which YAML 1.1 and 1.2 read differently', () => {
    refuses('a: 1\nb: "x\u2028  y"', 'line 2 has a Unicode line or paragraph separator');
  });

  it('refuses a second document', () => refuses('a: 1\n---\nb: 2', 'the body holds 2 YAML documents'));

  it('refuses an integer that would be rounded, in any base', () => {
    refuses('a: [9007199254740993]', 'a[0]: the number 9007199254740993 is too large to be kept exactly');
    refuses('a: 0x20000000000001', 'a: the number 9007199254740993 is too large to be kept exactly');
  });

  it('gives each alias a copy of its own', () => {
    const { value } = parseYaml('a: &a {list: [1]}\nb: *a\nc: {<<: *a}');
    value.a.list.push(2);
    value.b.list.push(3);
    expect(value).to.deep.equal({ a: { list: [1, 2] }, b: { list: [1, 3] }, c: { list: [1] } });
  });

  it('keeps __proto__ as data', () => {
    expect(JSON.stringify(parseYaml('a: &a {__proto__: {x: 1}}\nb: {<<: *a}').value)).to.equal(
      '{"a":{"__proto__":{"x":1}},"b":{"__proto__":{"x":1}}}',
    );
  });

  const nestings = {
    brackets: (depth) => `${'['.repeat(depth)}1${']'.repeat(depth)}`,
    dashes: (depth) => `${'- '.repeat(depth)}1`,
    aliases: (depth) => `- &a ${nestings.brackets(200)}\n- ${'['.repeat(depth - 201)}*a${']'.repeat(depth - 201)}`,
  };
  for (const [name, nested] of Object.entries(nestings)) {
    it(`reads 256 levels of ${name}, and no more`, () => {
      expect(JSON.stringify(parseYaml(nested(256)).value)).to.include(`1${']'.repeat(256)}`);
      for (const depth of [257, 100_000]) refuses(nested(depth), 'nested more than 256 levels deep');
    });
  }

  it('reads up to 500,000 keys and values', function () {
    this.timeout(120_000);
    expect(parseYaml('- 1\n'.repeat(499_000)).value).to.have.length(499_000);
    refuses('- 1\n'.repeat(500_001), 'the YAML holds more than 500000 keys and values');
  });

  it('refuses text that would grow without bound if it were indented', () => {
    refuses(`${' '.repeat(10_000)}a: [\n${'1,\n'.repeat(1000)}]`, 'too many lines inside brackets or quotes');
  });

  it('does not search the rest of the text again for each tag that is left open', () => {
    refuses(`[${'!<,'.repeat(300_000)}`, 'invalid YAML: line 1');
  });

  it('reads an anchor that is used 10,000 times', () => {
    const { value } = parseYaml(`- &a {app: shop, tier: web, ports: [80, 443]}\n${'- {<<: *a}\n'.repeat(10_000)}`);
    expect(value[10_000]).to.deep.equal({ app: 'shop', tier: 'web', ports: [80, 443] });
  });

  const bombs = {
    lists: ALIAS_BOMB,
    merges: ALIAS_BOMB.replace(' x', ' {}').replace(/\[.*\]/g, '{<<: $&}'),
    'a long string': `- &a ${'x'.repeat(100_000)}\n${'- *a\n'.repeat(32)}`,
  };
  for (const [name, text] of Object.entries(bombs)) {
    it(`refuses aliases of ${name} that stand for over 3 MiB`, () => {
      refuses(text, 'the YAML aliases expand to more than 3145728 bytes');
    });
  }
});
