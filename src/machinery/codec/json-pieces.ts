import { randomUUID } from 'node:crypto';
import { isList, isRecord, setOwn } from '../json.js';
import type { Steps } from '../steps.js';
import { MAX_BODY_DEPTH, tooDeep } from './document.js';

// JSON.parse and JSON.stringify cannot be stopped, and take a third of a second on 30 MB. What makes an object that large
// is a long list, so these take such lists a piece at a time.

/** Shorter JSON is parsed in one step, of some 50 ms at most. */
const MIN_PIECED_LENGTH = 8 * 1024 * 1024;
const PIECE_LENGTH = 1024 * 1024;
const ITEMS_PER_PIECE = 1000;
/** How far into an object long lists are looked for, and how many fields are gone through on each level. */
const [MAX_LIST_DEPTH, MAX_FIELDS] = [5, 32];

const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_RECORD, CLOSE_RECORD] = Buffer.from('"\\,[]{}');

const parse = (text: string): unknown => JSON.parse(text);

/** As `JSON.parse`, but that a long text nested too deep throws Malformed. */
export function* parsingInPieces(text: string, { min = MIN_PIECED_LENGTH, piece = PIECE_LENGTH } = {}): Steps<unknown> {
  if (text.length < min) return parse(text);
  // Each run of items is parsed by itself, and leaves a mark in the text that remains.
  const runs = new Map<unknown, readonly unknown[]>();
  let [remainder, copiedTo] = ['', 0];
  for (const [start, end] of runsOfItems(text, piece)) {
    const items = parse(`[${text.slice(start, end)}]`);
    if (!isList(items) || items.length === 0) throw new SyntaxError(`a list lacks an item at position ${end}`);
    const mark = randomUUID();
    runs.set(mark, items);
    [remainder, copiedTo] = [`${remainder}${text.slice(copiedTo, start)}"${mark}"`, end];
    yield;
  }
  const outline = parse(remainder + text.slice(copiedTo));
  yield;
  return runs.size > 0 ? filledIn(outline, runs) : outline;
}

/** Where a list has whole items of at least that length together. No run holds another. */
function* runsOfItems(text: string, minLength: number): Generator<[start: number, end: number]> {
  /** For each open bracket: where its list's run starts. Undefined in a record, and in an item that held a run. */
  const starts: (number | undefined)[] = [];
  const isInList: boolean[] = [];
  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) {
      at = closingQuote(text, at);
    } else if (char === OPEN_LIST || char === OPEN_RECORD) {
      starts.push(char === OPEN_LIST ? at + 1 : undefined);
      if (isInList.push(char === OPEN_LIST) > MAX_BODY_DEPTH) throw tooDeep(MAX_BODY_DEPTH);
    } else if (char === CLOSE_LIST || char === CLOSE_RECORD) {
      starts.pop();
      isInList.pop();
    } else if (char === COMMA && isInList.at(-1)) {
      const start = starts.at(-1);
      if (start !== undefined && at - start < minLength) continue;
      if (start !== undefined) {
        yield [start, at];
        starts.fill(undefined);
      }
      starts[starts.length - 1] = at + 1;
    }
  }
}

/** The text's length, if the string never ends. */
export function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function filledIn(value: unknown, runs: ReadonlyMap<unknown, readonly unknown[]>): unknown {
  if (isList(value)) return value.flatMap((item) => runs.get(item) ?? [filledIn(item, runs)]);
  if (isRecord(value)) for (const key of Object.keys(value)) setOwn(value, key, filledIn(value[key], runs));
  return value;
}

/** Pieces that join to what `stringify` gives for the whole value. */
export function* piecesOfJson(value: unknown, stringify: (value: unknown) => string, depth = 0): Generator<string> {
  if (isList(value) && value.length > ITEMS_PER_PIECE) {
    for (let at = 0; at < value.length; at += ITEMS_PER_PIECE)
      yield (at === 0 ? '[' : ',') + stringify(value.slice(at, at + ITEMS_PER_PIECE)).slice(1, -1);
    yield ']';
  } else if (isRecord(value) && holdsLongList(value, depth)) {
    let separator = '{';
    for (const [key, field] of Object.entries(value)) {
      if (field === undefined) continue;
      yield `${separator}"${key}":`;
      yield* piecesOfJson(field, stringify, depth + 1);
      separator = ',';
    }
    yield '}';
  } else yield stringify(value);
}

/** Only through records whose keys need no escaping. */
function holdsLongList(value: unknown, depth: number): boolean {
  if (isList(value)) return value.length > ITEMS_PER_PIECE;
  const keys = isRecord(value) && depth < MAX_LIST_DEPTH ? Object.keys(value) : [];
  const isPlain = keys.length <= MAX_FIELDS && keys.every((key) => /^[\w$./-]*$/.test(key));
  return isRecord(value) && isPlain && keys.some((key) => holdsLongList(value[key], depth + 1));
}
