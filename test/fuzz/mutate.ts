// Ways to spoil a valid input. Most make a few small changes, so that the parser gets past its first check.

const INHERITED = ['__proto__', 'constructor', 'prototype', 'toString', 'valueOf', 'length', 'toJSON', 'then'];
const NUMBERS = `0 -0 -1 1.5 1e-7 255 65536 2147483648 -2147483649 9007199254740991 9007199254740993 9223372036854775807
  -9223372036854775808 18446744073709551616 1e21 1e308 1e999 5e-324 1e2147483647`.split(/\s+/);
const PIECES = [
  ...'()[]{}<>"\'`\\/.,:;=!?*+-_~$%&|@#^ \t\r\n019aeZ\0',
  ...['\ud800', '\udfff', '😀', 'é', 'İ', '\u0085', '\u2028', '\ufeff', '\uffff', '\\ud800', '%00', '%ff', '$&', '..'],
  ...INHERITED,
  ...NUMBERS,
];
const TIMES = ['0000-01-01T00:00:00+23:59', '9999-12-31T23:59:59-23:59', '2016-12-31T23:59:60Z'];
const BRACKETS = ['()', '[]', '{}', ['{"a":', '}']];

/** Around the limits on depth, and now and then enough to overflow the stack or to show a quadratic cost. */
const manyTimes = (dice) => dice.pick(dice.chance(0.03) ? [5000, 30_000] : [2, 3, 5, 20, 33, 70, 99, 130, 199, 250]);
/** Far enough below the limit on a body that the parser is reached. */
const MAX_LENGTH = 300_000;
const repeated = (text, count) => text.repeat(Math.min(count, Math.ceil(MAX_LENGTH / (text.length + 1))));

const fewTimes = (dice, start, change) =>
  dice.times(dice.pick([1, 1, 1, 2, 2, 3, 6]), () => 0).reduce((value) => change(value), start);

function spanIn(dice, { length }) {
  const from = dice.below(length + 1);
  return [from, Math.min(length, from + dice.pick([0, 1, 1, 2, 3, 4, 8, dice.below(length + 1)]))];
}

/** `words` are those of the parser's own grammar. */
export const mutateText = (dice, valid, words = []) =>
  fewTimes(dice, valid, (text) => {
    const [from, to] = spanIn(dice, text);
    const span = text.slice(from, to);
    const piece = () => dice.pick(words.length > 0 && dice.chance(0.6) ? words : PIECES);
    const [[open, close], count] = [dice.pick(BRACKETS), manyTimes(dice)];
    const replacement = dice.pick([
      () => '',
      piece,
      piece,
      () => piece() + span,
      () => piece() + span,
      () => text.slice(...spanIn(dice, text)),
      () => repeated(span, count),
      () => repeated(piece(), count) + span,
      () => open.repeat(count) + span + close.repeat(count),
    ]);
    return (text.slice(0, from) + replacement() + text.slice(to)).slice(0, 2 * MAX_LENGTH);
  });

const EDGE_BYTES = ['00', '01', '7f', '80', 'ff', 'ffff', '00000000', '7fffffff', 'ffffffff', 'ffffffff0f', 'eda080']
  .concat('ff'.repeat(8), `${'ff'.repeat(9)}01`, '80'.repeat(200), '000000000000f87f')
  .map((hex) => Buffer.from(hex, 'hex'));

/** With `keepsLength`, the offsets in a file still point where they did. */
export const mutateBytes = (dice, valid, { keepsLength = false } = {}) =>
  fewTimes(dice, valid, (bytes) => {
    const [from, to] = spanIn(dice, bytes);
    const piece = dice.pick([
      () => Buffer.of(bytes[from] ^ (1 << dice.below(8))),
      () => Buffer.of(bytes[from] + dice.pick([-1, 1])),
      () => Buffer.of(dice.below(256)),
      () => dice.pick(EDGE_BYTES),
      () => bytes.subarray(...spanIn(dice, bytes)),
    ])();
    const overwrites = keepsLength || dice.chance(0.7);
    const result = Buffer.concat([
      bytes.subarray(0, from),
      piece,
      bytes.subarray(overwrites ? from + piece.length : to),
    ]);
    return result.subarray(0, keepsLength ? bytes.length : dice.chance(0.05) ? to : undefined);
  });

const isContainer = (value) => typeof value === 'object' && value !== null;

/** Every parent and key in a value. A long list gives only its first items. */
function slotsIn(parent, slots = []) {
  for (const key of Object.keys(parent).slice(0, 40)) {
    slots.push([parent, key]);
    if (isContainer(parent[key])) slotsIn(parent[key], slots);
  }
  return slots;
}

const put = (parent, key, value) =>
  Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });

/** Stands for JSON that no JavaScript value is written as, such as `1e999`. */
const raw = (json) => `<raw ${Buffer.from(json).toString('hex')}>`;
const withRawJson = (text) =>
  text.replace(/"<raw ((?:[\da-f]{2})*)>"/g, (_, hex) => Buffer.from(hex, 'hex').toString());

function oddValue(dice) {
  const count = manyTimes(dice);
  return dice.pick([
    () => dice.pick([null, null, true, false, '', 0, [], {}, [null], [[]], [{}], { '': null }]),
    () => dice.pick([null, 1, 'a', [], {}]),
    () => raw(dice.pick(NUMBERS)),
    () => dice.pick([...PIECES, ...TIMES]),
    () => ({ [dice.pick(INHERITED)]: dice.pick([null, 1, { polluted: true }]) }),
    () =>
      raw(dice.chance(0.5) ? '['.repeat(count) + ']'.repeat(count) : `${'{"a":'.repeat(count)}1${'}'.repeat(count)}`),
  ])();
}

/** A part that holds itself, again and again, has the right shape for a recursive type. */
function nestedInItself(dice, value) {
  const copy = structuredClone(value);
  const slots = slotsIn(copy).filter(([parent, key]) => isContainer(parent[key]));
  if (slots.length === 0) return [value];
  put(...dice.pick(slots), '<hole>');
  const [before, after = ''] = withRawJson(JSON.stringify(copy)).split('"<hole>"');
  const count = Math.min(manyTimes(dice), Math.ceil(MAX_LENGTH / 10 / (before + after).length));
  return raw(before.repeat(count) + withRawJson(JSON.stringify(value)) + after.repeat(count));
}

/**
 * Changes the structure of a value, and gives JSON text. `words` go into its strings and keys, and `members` are
 * pairs of a key and a value that mean something to the parser.
 */
export function mutateJson(dice, valid, { words = [], members = [] } = {}) {
  const holder = fewTimes(dice, JSON.parse(JSON.stringify({ root: valid })), (holder) => {
    const slots = slotsIn(holder);
    const [parent, key] = dice.pick(slots);
    const value = parent[key];
    const another = () => structuredClone(Reflect.get(...dice.pick(slots)));
    const records = slots
      .map((slot) => Reflect.get(...slot))
      .filter((each) => isContainer(each) && !Array.isArray(each));
    const add = (name, member) => records.length > 0 && put(dice.pick(records), name, member);
    const addMember = () => add(...structuredClone(dice.pick(members.length > 0 ? members : [['a', {}]])));
    function vary() {
      if (typeof value === 'string') return mutateText(dice, value, words);
      if (typeof value === 'number') return raw(dice.pick(NUMBERS));
      if (!Array.isArray(value)) return isContainer(value) ? nestedInItself(dice, value) : !value;
      const items = withRawJson(JSON.stringify(value)).slice(1, -1);
      return raw(`[${repeated(`${items},`, items ? manyTimes(dice) : 0)}${items}]`);
    }
    dice.pick([
      () => put(parent, key, vary()),
      () => put(parent, key, vary()),
      () => put(parent, key, oddValue(dice)),
      () => put(parent, key, oddValue(dice)),
      () => put(parent, key, another()),
      () => parent !== holder && (Array.isArray(parent) ? parent.splice(Number(key), 1) : delete parent[key]),
      () =>
        add(dice.pick([...INHERITED, ...words, dice.pick(slots)[1]]), dice.chance(0.5) ? another() : oddValue(dice)),
      () => parent !== holder && !Array.isArray(parent) && put(parent, mutateText(dice, key, words), another()),
      addMember,
      addMember,
    ])();
    return holder;
  });
  return withRawJson(JSON.stringify(holder.root));
}

/** For inputs of several parts, since one spoiled part often hides the others. */
export const maybeMutateJson = (dice, valid, hints = {}) =>
  dice.chance(0.5) ? mutateJson(dice, valid, hints) : JSON.stringify(valid);
