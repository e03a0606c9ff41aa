// The most that Kubernetes reckons a call can cost, from the sizes that its arguments can have.
import { NEW_LIST_COST } from '../library/lists.js';
import type { Overload } from '../library/overload.js';
import { traversalCost } from '../meter.js';
import { LIST } from '../values/collections.js';
import { BYTES, STRING, type Type, type Value } from '../values/value.js';

/** In characters or elements. */
export interface Size {
  readonly min: number;
  readonly max: number;
}

export interface Argument extends Size {
  readonly type: Type;
  readonly literal?: Value | undefined;
  /** The greatest size of a list's elements. */
  readonly maxItemSize: number;
}

export interface Price {
  readonly cost: number;
  /** Of the result. */
  readonly size?: Size;
}

/** What Kubernetes takes for a size that it cannot tell. It is finite, so that none of it is nothing. */
export const UNKNOWN_SIZE = 2 ** 64;

export const upTo = (max: number): Size => ({ min: 0, max });

type Pricing = (first: Argument, second: Argument, third: Argument, overload: Overload) => Price;

const isText = (type: Type | undefined): boolean => type?.name === STRING.name || type?.name === BYTES.name;
const literalInt = ({ literal }: Argument, otherwise: number): number =>
  typeof literal === 'bigint' ? Math.max(0, Number(literal)) : otherwise;
const twice = ({ max }: Size): number => Math.ceil(max * 0.2);
const matchCost = (text: Size, pattern: Size): number => traversalCost(text.max + 1) * Math.ceil(pattern.max / 4);
const comparing = (a: Size, b: Size): Price => ({ cost: traversalCost(Math.min(a.max, b.max)) });

const newList = (size: number, costPerElement = 1): Price => ({
  cost: NEW_LIST_COST + Math.ceil(size * costPerElement),
  size: upTo(size),
});

/** Kubernetes takes the number of comparisons for the size of the result too. */
export const sorting = ({ max }: Size, key: Type | undefined): Price => newList(max ** 2, isText(key) ? 2.1 : 2);

/** The size of these types does not count. */
const EQUALITY_COSTS = new Map([
  ['net.IP', 1],
  ['net.CIDR', 1],
  ['kubernetes.Quantity', 1],
  ['kubernetes.Semver', 1],
  ['kubernetes.NamedFormat', 7],
]);

function equality(a: Argument, b: Argument): Price {
  if (a.type.name !== b.type.name) return comparing(a, b);
  if (a.type.name === 'kubernetes.URL') return { cost: b.max === UNKNOWN_SIZE ? 1 : traversalCost(b.max) };
  return { cost: EQUALITY_COSTS.get(a.type.name) ?? comparing(a, b).cost };
}

const addition: Pricing = (a, b, _, { result }) => {
  const size = { min: a.min + b.min, max: a.max + b.max };
  if (isText(result)) return { cost: traversalCost(size.max), size };
  return result.name === LIST.name ? { cost: 1, size } : { cost: 1 };
};

const searching: Pricing = ({ type: { params }, max, maxItemSize }) => ({
  cost: params.length === 0 ? traversalCost(max) : max * (1 + (isText(params[0]) ? traversalCost(maxItemSize) : 0)),
});

const replacing: Pricing = (text, old, replacement) => {
  const grown =
    old.min === 0 ? (text.max + 1) * replacement.max + text.max : Math.ceil(text.max / old.min) * replacement.max;
  return { cost: twice(text), size: upTo(old.min > 0 && replacement.max <= old.min ? text.max : grown) };
};

const joining: Pricing = (list, separator) => {
  const items = list.type.params.length > 0 ? list.max * list.maxItemSize : 0;
  const size = items + separator.max * Math.max(0, list.max - 1);
  return { cost: traversalCost(size), size: upTo(size) };
};

/** By the names of the functions. An argument that a call lacks has no size. */
const PRICINGS: Readonly<Record<string, Pricing>> = {
  '_==_': equality,
  '_!=_': comparing,
  '_<_ _<=_ _>_ _>=_': (a, b, _, { params }) => (isText(params[0]) ? comparing(a, b) : { cost: 1 }),
  '_+_': addition,
  '@in': (_item, range, _, { params }) => ({ cost: params[1]?.name === LIST.name ? range.max : 1 }),
  bytes: ({ max }, _b, _c, { params }) =>
    params[0] === STRING ? { cost: traversalCost(max), size: upTo(4 * max) } : { cost: 1 },
  string: ({ max }, _b, _c, { params }) =>
    params[0] === BYTES ? { cost: traversalCost(max), size: upTo(max) } : { cost: 1 },

  'startsWith endsWith': (_text, affix) => ({ cost: traversalCost(affix.max) }),
  contains: (text, part) => ({ cost: traversalCost(text.max) * traversalCost(part.max) }),
  matches: (text, pattern, _, { isMethod }) => ({ cost: isMethod ? matchCost(text, pattern) : 1 }),
  'find findAll': (text, pattern) => ({ cost: matchCost(text, pattern), size: upTo(text.max) }),
  'lowerAscii upperAscii substring trim url': (text) => ({ cost: traversalCost(text.max), size: text }),
  'format cidr isIP isCIDR quantity isQuantity semver isSemver': (text) => ({ cost: traversalCost(text.max) }),
  'strings.quote': ({ max }) => ({ cost: traversalCost(max), size: upTo(2 * max + 2) }),
  replace: replacing,
  split: (text, _separator, { literal: limit }) => ({
    cost: twice(text),
    size: upTo(typeof limit === 'bigint' ? Number(BigInt.asUintN(64, limit)) : text.max),
  }),
  join: joining,

  'isSorted sum min max indexOf lastIndexOf includes': searching,
  'sets.contains sets.intersects': (a, b) => ({ cost: 1 + a.max * b.max }),
  'sets.equivalent': (a, b) => ({ cost: 1 + 2 * a.max * b.max }),
  slice: (list, start, end) => newList(Math.max(0, literalInt(end, list.max) - literalInt(start, 0))),
  'lists.range': (size) => newList(literalInt(size, UNKNOWN_SIZE)),
  reverse: (list) => newList(list.max),
  flatten: (list, depth, _, { params }) => newList(list.max, params.length > 1 ? literalInt(depth, UNKNOWN_SIZE) : 1),
  distinct: (list) => sorting(list, undefined),
  sort: (list, _b, _c, { result }) => sorting(list, result.params[0]),

  ip: (text, _b, _c, { isMethod }) => ({ cost: isMethod ? 1 : traversalCost(text.max) }),
  'ip.isCanonical': (text) => ({ cost: twice(text) }),
  containsIP: (_cidr, ip, _, { params }) => ({ cost: 4 + (params[1] === STRING ? traversalCost(ip.max) : 0) }),
  containsCIDR: (_cidr, other, _, { params }) => ({ cost: 7 + (params[1] === STRING ? traversalCost(other.max) : 0) }),
  validate: (_format, text) => ({ cost: 32 * traversalCost(text.max) }),
};

const BY_NAME = new Map(
  Object.entries(PRICINGS).flatMap(([names, pricing]) => names.split(' ').map((name) => [name, pricing] as const)),
);
const ABSENT: Argument = { min: 0, max: 0, type: STRING, maxItemSize: 0 };

export const priceOf = (overload: Overload, [a = ABSENT, b = ABSENT, c = ABSENT]: readonly Argument[]): Price =>
  BY_NAME.get(overload.name)?.(a, b, c, overload) ?? { cost: 1 };
