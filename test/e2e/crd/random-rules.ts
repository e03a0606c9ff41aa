// Random schemas, with rules over their fields and values that fit them.
import { randomExpressions } from '../cel/random-expressions.js';

/** Each field's key, with the names that a rule has for it. */
const NAMES = {
  a: ['a'],
  b: ['b'],
  c: ['c'],
  d: ['d'],
  namespace: ['__namespace__', 'namespace'],
  'max-age': ['max__dash__age'],
  'x.y/z__': ['x__dot__y__slash__z__underscores__'],
};
/** By their names in the generator of expressions: the schemas and the values of each type. */
const SCALARS = {
  int: [[{ type: 'integer' }], [0, 1, 2, -7]],
  double: [[{ type: 'number' }], [0, 1, 2.5]],
  bool: [[{ type: 'boolean' }], [true, false]],
  string: [
    [{ type: 'string' }, { type: 'string', maxLength: 9 }, { type: 'string', enum: ['', 'a', 'b', 'a,b', 'é😀'] }],
    ['', 'a', 'b', 'a,b', 'é😀'],
  ],
  bytes: [[{ type: 'string', format: 'byte', maxLength: 20 }], ['YQ==', 'w6k=', 'YWJj']],
  duration: [[{ type: 'string', format: 'duration' }], ['1s', '1h30m', '2 days 3 min']],
  time: [[{ type: 'string', format: 'date-time' }], ['2024-02-29T12:30:45Z', '2024-03-10T02:30:00.5-08:00']],
  date: [[{ type: 'string', format: 'date' }], ['2024-02-29', '1969-12-31']],
  dyn: [[{ 'x-kubernetes-int-or-string': true }], [1, 'a', '5%']],
};
const LISTS = { int: 'ints', double: 'doubles', string: 'strings' };
const REASONS = ['FieldValueInvalid', 'FieldValueForbidden', 'FieldValueRequired', 'FieldValueDuplicate'];

const sortOf = ({ title }) => (title === 'date' ? 'time' : title);

export function randomRules(seed) {
  const { over, random, pick } = randomExpressions(seed);
  const chance = (share) => random() < share;
  const some = (items, share) => items.filter(() => chance(share));

  /** A scalar's `title` says its sort. */
  function scalar(sorts = Object.keys(SCALARS)) {
    const title = pick(sorts);
    return { title, ...pick(SCALARS[title][0]) };
  }

  function object(depth) {
    const keys = ['a', ...some(Object.keys(NAMES).slice(1), 0.5)];
    const properties = Object.fromEntries(keys.map((key) => [key, schema(depth - 1)]));
    return {
      type: 'object',
      properties,
      required: some(keys, 0.4),
      ...(chance(0.1) && { 'x-kubernetes-preserve-unknown-fields': true }),
    };
  }

  function list(depth) {
    const bound = { type: 'array', ...(chance(0.8) && { maxItems: pick([3, 10, 50]) }) };
    if (chance(0.25)) return { ...bound, 'x-kubernetes-list-type': 'set', items: scalar(['int', 'string']) };
    if (depth < 1 || chance(0.6)) return { ...bound, items: chance(0.5) ? scalar(Object.keys(LISTS)) : schema(depth) };
    const { properties } = object(depth);
    const items = { type: 'object', required: ['a'], properties: { ...properties, a: scalar(['int', 'string']) } };
    return { ...bound, 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['a'], items };
  }

  function schema(depth) {
    if (depth < 0 || chance(0.4)) return { ...scalar(), ...(chance(0.1) && { nullable: true }) };
    if (chance(0.55)) return list(depth);
    if (chance(0.6)) return object(depth);
    const additionalProperties = chance(0.5) ? scalar(['int']) : schema(depth - 1);
    return { type: 'object', additionalProperties, ...(chance(0.8) && { maxProperties: 5 }) };
  }

  /** With `old`, much of it stays. A map has one entry at most, since Kubernetes goes through it in any order. */
  function value(node, old?) {
    if (old !== undefined && chance(0.4)) return node['x-kubernetes-list-type'] && chance(0.5) ? old.toReversed() : old;
    if (node.nullable && !node.enum && chance(0.3)) return null;
    if (node.title) return pick(SCALARS[node.title][1]);
    if (node.additionalProperties) return chance(0.8) ? { a: value(node.additionalProperties, old?.a) } : {};
    if (node.properties) {
      const keys = Object.keys(node.properties).filter((key) => node.required.includes(key) || chance(0.85));
      const unknown = node['x-kubernetes-preserve-unknown-fields'] && { other: pick([1, 2]) };
      return { ...Object.fromEntries(keys.map((key) => [key, value(node.properties[key], old?.[key])])), ...unknown };
    }
    const items = Array.from({ length: pick([0, 1, 2, 3]) }, (_, at) => value(node.items, old?.[at]));
    return node['x-kubernetes-list-type'] ? [...new Map(items.map((item) => [item.a ?? item, item])).values()] : items;
  }

  /** Every way to read a part of the value, with that part's schema. */
  function parts(node, text) {
    const below = Object.entries(node.properties ?? {}).flatMap(([key, field]) =>
      parts(field, `${text}.${pick(NAMES[key])}`),
    );
    const inner = node.items ?? node.additionalProperties;
    if (inner && chance(0.3)) below.push(...parts(inner, text + (node.items ? '[0]' : pick(['.a', '["a"]']))));
    return [{ node, text }, ...below];
  }

  function typeOf(node) {
    if (node.items) return LISTS[node.items.title];
    return node.additionalProperties?.title === 'int' ? 'map' : sortOf(node);
  }

  const typed = (all) => Object.fromEntries(all.map(({ node, text }) => [text, typeOf(node)]));

  function condition(all, slips, depth = 0) {
    const { node, text } = pick(all);
    const loops = all.filter((part) => part.node.items);
    if (loops.length > 0 && depth < 3 && chance(0.35)) {
      const range = chance(0.7) ? loops.at(-1) : pick(loops);
      const inside = [...some(all, 0.3), ...parts(range.node.items, `v${depth}`)];
      const test = condition(inside, slips, depth + 1);
      const macro = pick(['all', 'all', 'exists', 'exists_one', 'filter']);
      return `${range.text}.${macro}(v${depth}, ${test})${macro === 'filter' ? '.size() > 1' : ''}`;
    }
    if (chance(0.15)) return `(${condition(all, slips, depth)} ${pick(['&&', '||'])} ${condition(all, slips, depth)})`;
    if (chance(0.7)) return over('bool', typed(all), slips);
    const other = pick(all.filter((part) => part.node === node || chance(slips))).text;
    const tests = [`${text} == ${other}`, `${text} != ${other}`, `type(${text}) == int`];
    if (/\.\w+$/.test(text)) tests.push(`has(${text})`, `${text.replace(/\.(\w+)$/, '.?$1')}.hasValue()`);
    if (node.items)
      tests.push(`${text} + ${other} == ${other}`, `size(${text} + ${other}) > 2`, `${other}[0] in ${text}`);
    return pick(tests);
  }

  /** A share of its parts, `slips`, do not fit. */
  function rule(node, { slips = 0, mayLookBack = true } = {}) {
    const looksBack = mayLookBack && chance(0.4);
    // With unknown fields, comparing an optional oldSelf gives false or an error by chance.
    const optionalOldSelf = looksBack && chance(0.3) && !JSON.stringify(node).includes('preserve');
    const oldSelf = optionalOldSelf ? pick(['oldSelf.value()', 'oldSelf.orValue(self)']) : 'oldSelf';
    const all = [...parts(node, 'self'), ...(looksBack ? parts(node, oldSelf) : [])];
    const test = condition(all, slips);
    return {
      rule: looksBack && !test.includes('oldSelf') ? `${test} || self == ${oldSelf}` : test,
      ...(optionalOldSelf && { optionalOldSelf }),
      ...(chance(0.3) && { message: ` not ${test} ` }),
      ...(chance(0.3) && { messageExpression: over('string', typed(all), slips) }),
      ...(chance(0.2) && { reason: pick(REASONS) }),
      ...(node.properties && chance(0.2) && { fieldPath: `['${pick(Object.keys(node.properties))}']` }),
    };
  }

  return { object, value, rule };
}
